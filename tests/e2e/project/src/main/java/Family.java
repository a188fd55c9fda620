/** Prints the name of its own VM, and of one that it forks as build tools do. */
public class Family {
    public static void main(String[] args) throws Exception {
        String role = args.length == 0 ? "parent" : args[0];
        System.out.println(role + ": " + System.getProperty("java.vm.name"));
        if (args.length == 0) {
            String java = System.getProperty("java.home") + "/bin/java";
            String classPath = System.getProperty("java.class.path");
            ProcessBuilder child = new ProcessBuilder(java, "-cp", classPath, "Family", "child");
            System.exit(child.inheritIO().start().waitFor());
        }
    }
}
