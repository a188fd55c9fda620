public class Shop {
  @jdk.jfr.Name("Sale")
  static class Sale extends jdk.jfr.Event {}

  static void sell(int depth) {
    if (depth > 0) sell(depth - 1);
    else new Sale().commit();
  }

  public static void main(String[] args) throws Exception {
    Service.serve(command -> sell(5));
  }
}
