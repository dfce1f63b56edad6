import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.graalvm.visualvm.lib.jfluid.heap.ArrayItemValue;
import org.graalvm.visualvm.lib.jfluid.heap.FieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.Value;

/**
 * Asks VisualVM's library about a class: how many instances a root reaches, what they retain, and
 * the last fields on the path to one of them. Usage: ReadHprof FILE CLASS
 */
public class ReadHprof {
    static String fieldBetween(Instance holder, Instance held) {
        for (Value value : held.getReferences()) {
            if (value.getDefiningInstance().equals(holder)) {
                return value instanceof ArrayItemValue
                        ? "[]"
                        : ((FieldValue) value).getField().getName();
            }
        }
        return "?";
    }

    static String lastFields(Instance instance, int count) {
        List<String> fields = new ArrayList<>();
        for (Instance at = instance; fields.size() < count && !at.isGCRoot(); ) {
            Instance holder = at.getNearestGCRootPointer();
            fields.add(0, fieldBetween(holder, at));
            at = holder;
        }
        return String.join(" ", fields);
    }

    public static void main(String[] args) throws IOException {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        JavaClass wanted = heap.getJavaClassByName(args[1]);
        Instance example = null;
        long count = 0;
        for (Instance instance : wanted.getInstances()) {
            if (instance.getNearestGCRootPointer() != null) {
                example = instance;
                count++;
            }
        }
        System.out.println(
                count + " " + wanted.getRetainedSizeByClass() + " " + lastFields(example, 4));
    }
}
