import clojure.java.api.Clojure;
import clojure.lang.IFn;

/** Clojure: loads the warehouse program once, and replays its events on each call. */
public class ClojureReplay {
    static final String LOAD = """
            (ns warehouse)
            (binding [*command-line-args* ["1"]] (with-out-str (load-file "warehouse.clj")))
            (fn [rounds] (hash (mapv replay (range 1 (inc rounds)))))""";
    static final IFn REPLAY = (IFn) Clojure.var("clojure.core", "load-string").invoke(LOAD);

    public static void main(String[] args) {
        System.out.println("warehouse " + REPLAY.invoke(Long.parseLong(args[0])));
    }
}
