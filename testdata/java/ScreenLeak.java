package demo;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** An Activity-like leak. Usage: ScreenLeak OUT_DIR. */
public class ScreenLeak {
    static WeakReference<Screen> preview;
    static SoftReference<Thumbnail> thumbnail;

    /** Opens a screen and "closes" it without taking its listener off the bus. */
    static void visit(int n) {
        new Screen("screen " + n).onCreate();
    }

    static void holdLoosely() {
        preview = new WeakReference<>(new Screen("preview"));
        thumbnail = new SoftReference<>(new Thumbnail());
    }

    public static void main(String[] args) throws Exception {
        HotSpotDiagnosticMXBean vm =
                ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        visit(0);
        vm.dumpHeap(args[0].concat("/screens-before.hprof"), true);
        for (int n = 1; n < 6; n++) visit(n);
        vm.dumpHeap(args[0].concat("/screens-after.hprof"), true);
        holdLoosely();
        // live=false: no collection first, so the weakly held screen is still in the file.
        vm.dumpHeap(args[0].concat("/screens-weak.hprof"), false);
    }
}

interface Listener {
    void onEvent(String event);
}

class EventBus {
    static final List<Listener> listeners = new ArrayList<>();
}

class BaseScreen {
    final String title;
    int events;

    BaseScreen(String title) {
        this.title = title;
    }
}

class Screen extends BaseScreen {
    final byte[] pixels = new byte[1_000_000];
    boolean destroyed = true;

    Screen(String title) {
        super(title);
    }

    void onCreate() {
        EventBus.listeners.add(new Refresh());
    }

    class Refresh implements Listener {
        @Override
        public void onEvent(String event) {
            events++;
        }
    }
}

class Thumbnail {
    final int[] argb = new int[50_000];
}
