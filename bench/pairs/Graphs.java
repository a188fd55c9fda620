import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.Stack;
import java.util.TreeSet;

/** Searches of graphs and trees, and the structures that hold them. */
final class Graphs {
    abstract static class OnGraph extends Pair {
        static final int NODES = 4000;
        final int[][] edges = new int[NODES][];

        OnGraph() {
            Arrays.setAll(edges, i -> ints(2 + random.nextInt(5), NODES));
        }

        final long distances() {
            int[] depth = new int[NODES], queue = new int[NODES];
            int tail = 1;
            long sum = 0;
            depth[0] = 1;
            for (int head = 0; head < tail; head++) {
                int node = queue[head];
                sum += depth[node];
                for (int next : edges[node]) {
                    if (depth[next] != 0) continue;
                    depth[next] = depth[node] + 1;
                    queue[tail++] = next;
                }
            }
            return sum;
        }

        static int weight(int from, int to) { return 1 + (from ^ to) % 17; }
    }

    static class QueueOfIntsBecomesDeque extends OnGraph {
        long before() { return distances(); }

        long after() {
            int[] depth = new int[NODES];
            ArrayDeque<Integer> queue = new ArrayDeque<>(List.of(0));
            long sum = 0;
            depth[0] = 1;
            while (!queue.isEmpty()) {
                int node = queue.poll();
                sum += depth[node];
                for (int next : edges[node]) {
                    if (depth[next] != 0) continue;
                    depth[next] = depth[node] + 1;
                    queue.add(next);
                }
            }
            return sum;
        }
    }

    static class EdgesMoveIntoMaps extends OnGraph {
        final Map<Integer, List<Integer>> neighbours = new HashMap<>();

        EdgesMoveIntoMaps() {
            for (int i = 0; i < NODES; i++) neighbours.put(i, Arrays.stream(edges[i]).boxed().toList());
        }

        long before() { return distances(); }

        long after() {
            Map<Integer, Integer> depth = new HashMap<>(Map.of(0, 1));
            ArrayDeque<Integer> queue = new ArrayDeque<>(List.of(0));
            long sum = 0;
            while (!queue.isEmpty()) {
                Integer node = queue.poll();
                int here = depth.get(node);
                sum += here;
                for (Integer next : neighbours.get(node)) if (depth.putIfAbsent(next, here + 1) == null) queue.add(next);
            }
            return sum;
        }
    }

    static class StackBecomesDeque extends OnGraph {
        long before() {
            boolean[] seen = new boolean[NODES];
            Stack<int[]> work = new Stack<>();
            long count = 0;
            for (work.push(edges[0]); !work.isEmpty(); count++) {
                for (int next : work.pop()) {
                    if (!seen[next]) work.push(edges[next]);
                    seen[next] = true;
                }
            }
            return count;
        }

        long after() {
            boolean[] seen = new boolean[NODES];
            ArrayDeque<int[]> work = new ArrayDeque<>();
            long count = 0;
            for (work.push(edges[0]); !work.isEmpty(); count++) {
                for (int next : work.pop()) {
                    if (!seen[next]) work.push(edges[next]);
                    seen[next] = true;
                }
            }
            return count;
        }
    }

    static class FrontierBecomesTreeSet extends OnGraph {
        record Step(int distance, int node) implements Comparable<Step> {
            public int compareTo(Step other) {
                return distance != other.distance ? distance - other.distance : node - other.node;
            }
        }

        long before() {
            boolean[] done = new boolean[NODES];
            PriorityQueue<Step> frontier = new PriorityQueue<>(List.of(new Step(0, 0)));
            long sum = 0;
            for (Step step; (step = frontier.poll()) != null; ) {
                if (done[step.node]) continue;
                done[step.node] = true;
                sum += step.distance;
                for (int next : edges[step.node]) {
                    if (!done[next]) frontier.add(new Step(step.distance + weight(step.node, next), next));
                }
            }
            return sum;
        }

        long after() {
            boolean[] done = new boolean[NODES];
            TreeSet<Step> frontier = new TreeSet<>(List.of(new Step(0, 0)));
            long sum = 0;
            for (Step step; (step = frontier.pollFirst()) != null; ) {
                if (done[step.node]) continue;
                done[step.node] = true;
                sum += step.distance;
                for (int next : edges[step.node]) {
                    if (!done[next]) frontier.add(new Step(step.distance + weight(step.node, next), next));
                }
            }
            return sum;
        }
    }

    static class UnionFindHalvesItsPaths extends OnGraph {
        long components(boolean halves) {
            int[] parent = new int[NODES];
            Arrays.setAll(parent, i -> i);
            long count = NODES;
            for (int node = 0; node < NODES; node++) {
                int a = root(parent, node, halves), b = root(parent, edges[node][0], halves);
                int c = root(parent, edges[node][1], halves);
                if (a != b) count--;
                parent[a] = b;
                count += c == b ? 2 : 0;
            }
            return count;
        }

        static int root(int[] parent, int node, boolean halves) {
            while (parent[node] != node) {
                if (halves) parent[node] = parent[parent[node]];
                node = parent[node];
            }
            return node;
        }

        long before() { return components(false); }
        long after() { return components(true); }
    }

    static class RankIsDividedOncePerNode extends OnGraph {
        final double[] rank = doubles(NODES);

        long before() {
            double[] next = new double[NODES];
            for (int node = 0; node < NODES; node++) for (int to : edges[node]) next[to] += rank[node] / edges[node].length;
            return (long) next[1];
        }

        long after() {
            double[] next = new double[NODES];
            for (int node = 0; node < NODES; node++) {
                double share = rank[node] / edges[node].length;
                for (int to : edges[node]) next[to] += share;
            }
            return (long) next[1];
        }
    }

    static class NeighboursAreCopiedToASet extends OnGraph {
        long before() {
            long mutual = 0;
            for (int node = 0; node < NODES; node++) {
                for (int next : edges[edges[node][0]]) {
                    if (next != node) continue;
                    mutual++;
                    break;
                }
            }
            return mutual;
        }

        long after() {
            long mutual = 0;
            for (int node = 0; node < NODES; node++) {
                Set<Integer> back = new HashSet<>();
                for (int next : edges[edges[node][0]]) back.add(next);
                if (back.contains(node)) mutual++;
            }
            return mutual;
        }
    }

    static final class Folder {
        final List<Folder> children = new ArrayList<>();
        String name;
        Folder parent;
        int size, depth;
    }

    abstract static class OnTree extends Pair {
        final Folder[] folders = new Folder[3000];

        OnTree() {
            for (int i = 0; i < folders.length; i++) {
                Folder folder = folders[i] = new Folder();
                folder.name = word();
                folder.size = random.nextInt(1000);
                if (i == 0) continue;
                folder.parent = folders[random.nextInt(i)];
                folder.parent.children.add(folder);
                folder.depth = folder.parent.depth + 1;
            }
        }

        static long total(Folder folder) {
            long sum = folder.size;
            for (Folder child : folder.children) sum += total(child);
            return sum;
        }
    }

    static class DepthIsNoLongerStored extends OnTree {
        long before() {
            long sum = 0;
            for (Folder folder : folders) sum += (long) folder.depth * folder.size;
            return sum;
        }

        long after() {
            long sum = 0;
            for (Folder folder : folders) {
                int depth = 0;
                for (Folder outer = folder.parent; outer != null; outer = outer.parent) depth++;
                sum += (long) depth * folder.size;
            }
            return sum;
        }
    }

    static class TreeSumBecomesAStream extends OnTree {
        static long streamed(Folder folder) {
            return folder.size + folder.children.stream().mapToLong(TreeSumBecomesAStream::streamed).sum();
        }

        long before() { return total(folders[0]); }
        long after() { return streamed(folders[0]); }
    }

    static class WalkReturnsLists extends OnTree {
        static void collect(Folder folder, List<Folder> all) {
            all.add(folder);
            for (Folder child : folder.children) collect(child, all);
        }

        static List<Folder> below(Folder folder) {
            List<Folder> all = new ArrayList<>();
            all.add(folder);
            for (Folder child : folder.children) all.addAll(below(child));
            return all;
        }

        long before() {
            List<Folder> all = new ArrayList<>();
            collect(folders[0], all);
            return all.size();
        }

        long after() { return below(folders[0]).size(); }
    }

    static class PathsArePassedDown extends OnTree {
        static String path(Folder folder) { return folder.parent == null ? "" : path(folder.parent) + "/" + folder.name; }

        static long lengths(Folder folder, String path) {
            long sum = path.length();
            for (Folder child : folder.children) sum += lengths(child, path + "/" + child.name);
            return sum;
        }

        long before() {
            long sum = 0;
            for (Folder folder : folders) sum += path(folder).length();
            return sum;
        }

        long after() { return lengths(folders[0], ""); }
    }

    static class WalkChecksItsDepth extends OnTree {
        static long checked(Folder folder, int depth) {
            if (depth > 1000) throw new IllegalStateException("folders nest too deeply at " + folder.name);
            long sum = folder.size;
            for (Folder child : folder.children) sum += checked(child, depth + 1);
            return sum;
        }

        long before() { return total(folders[0]); }
        long after() { return checked(folders[0], 0); }
    }
}
