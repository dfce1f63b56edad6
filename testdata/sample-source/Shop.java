package com.shop;

// Prints its own stack, so that a run before obfuscation says what a map must restore.
public class Shop {
    public static void main(String[] arguments) {
        for (StackTraceElement frame : new Till().sell(arguments.length).getStackTrace())
            System.out.println(frame.getClassName() + "." + frame.getMethodName() + " :" + frame.getLineNumber());
    }
}

class Till {
    Throwable sell(int count) {
        return count > 9 ? sell(count - 1) : sell("tea" + count);
    }

    Throwable sell(String item) {
        int price = item.length();
        return Ledger.record(price);
    }
}

class Ledger {
    static int total;

    static Throwable record(int price) {
        total += price;
        return audit();
    }

    static Throwable audit() {
        total++;
        return new Throwable();
    }
}
