// SPDX-License-Identifier: LGPL-2.1-or-later

/** Logs strings and numbers into the trace. See events.c for how to run it. */
public class Events {
    static native void event(String text);

    static native void value(long number);

    public static void main(String[] arguments) {
        System.loadLibrary("events");
        for (int i = 0; i < arguments.length; i++) {
            event("argument ".concat(arguments[i]));
            value(arguments[i].length());
        }
    }
}
