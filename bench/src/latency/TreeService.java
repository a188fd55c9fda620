import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A large tree of small nodes: a request reads a branch, rewrites one, and exchanges two others. */
final class TreeService implements Service {
    static final class Node {
        Node left;
        Node right;
        final long weight;

        Node(Node left, Node right, long weight) {
            this.left = left;
            this.right = right;
            this.weight = weight;
        }
    }

    static final int NODE_BYTES = 32;
    static final int BRANCH_NODES = 127;

    final SplittableRandom random = new SplittableRandom(19);
    final Node root;
    /** The steps from the root to the parent of a branch. */
    final int depth;

    TreeService(long liveBytes) {
        long count = liveBytes / NODE_BYTES;
        depth = 62 - Long.numberOfLeadingZeros(count / BRANCH_NODES);
        root = build(count);
    }

    static Node build(long count) {
        return count == 0 ? null : new Node(build(count / 2), build((count - 1) / 2), count);
    }

    static Node rewrite(Node node) {
        return node == null ? null : new Node(rewrite(node.left), rewrite(node.right), node.weight + 1);
    }

    static void list(Node node, List<Long> weights) {
        if (node != null) {
            list(node.left, weights);
            weights.add(node.weight * 1000);
            list(node.right, weights);
        }
    }

    Node someParent() {
        Node node = root;
        long path = random.nextLong();
        for (int i = 0; i < depth; i++, path >>= 1) {
            node = (path & 1) == 0 ? node.left : node.right;
        }
        return node;
    }

    @Override
    public long serve() {
        List<Long> weights = new ArrayList<>();
        list(someParent(), weights);
        Node edited = someParent();
        edited.left = rewrite(edited.left);
        Node first = someParent();
        Node second = someParent();
        Node moved = first.left;
        first.left = second.right;
        second.right = moved;
        return weights.hashCode();
    }
}
