import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Random;

/**
 * Dumps a heap of about COUNT objects. Usage: FillHeap chain|bush|mixed COUNT FILE
 *
 * <p>A chain is one linked list, and a bush is a binary tree. A mixed heap is a bush in which each
 * node also has an array of bytes and refers to a random earlier node.
 */
public class FillHeap {
    static class Node {
        Node left, right, other;
        byte[] payload;
    }

    static Node root;

    static Node grow(String shape, int count) {
        Random random = new Random(1);
        boolean isMixed = shape.equals("mixed");
        Node[] nodes = new Node[isMixed ? count / 2 : count];
        nodes[0] = new Node();
        for (int i = 1; i < nodes.length; i++) {
            Node node = nodes[i] = new Node();
            if (shape.equals("chain")) nodes[i - 1].left = node;
            else if (i % 2 == 1) nodes[i / 2].left = node;
            else nodes[i / 2 - 1].right = node;
            if (isMixed) {
                node.other = nodes[random.nextInt(i)];
                node.payload = new byte[random.nextInt(252)];
            }
        }
        return nodes[0];
    }

    public static void main(String[] args) throws IOException {
        root = grow(args[0], Integer.parseInt(args[1]));
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[2], true);
    }
}
