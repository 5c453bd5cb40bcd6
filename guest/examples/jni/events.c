/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The native half of Events.java. With JDK set to the JDK's folder:
 *
 *     javac Events.java
 *     cc -O2 -shared -fPIC -I$JDK/include -I$JDK/include/linux events.c -o libevents.so
 *     trrecord java -Xint -XX:+UseSerialGC -Xmx16m -Djava.library.path=. Events one two
 *     trfilter trace.gz --report events
 */
#include <jni.h>
#include <trmark.h>

JNIEXPORT void JNICALL Java_Events_event(JNIEnv *env, jclass class, jstring text)
{
    (void)class;
    const char *bytes = text ? (*env)->GetStringUTFChars(env, text, NULL) : NULL;
    TR_EVENT(bytes);
    if (bytes)
        (*env)->ReleaseStringUTFChars(env, text, bytes);
}

JNIEXPORT void JNICALL Java_Events_value(JNIEnv *env, jclass class, jlong number)
{
    (void)env;
    (void)class;
    TR_VALUE("java", number);
}
