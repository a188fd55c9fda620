// The JDK's properties that change the classes of lambdas are heeded.
// @launch -cp {cp} LambdaProperties
// @launch -Djdk.internal.lambda.disableEagerInitialization=true -cp {cp} LambdaProperties
import static support.Check.*;

public class LambdaProperties {
    public static void main(String[] args) {
        Runnable constant = () -> {};
        show("fields", constant.getClass().getDeclaredFields().length);
    }
}
