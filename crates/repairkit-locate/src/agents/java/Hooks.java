package repairkit;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Makes some methods of a class call {@link Agent#tell} first. Each is renamed, and a new one takes its place.
 * No code is read or moved, so unlike a bytecode library this knows no last version of the class file.
 */
final class Hooks {
    private static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, STRING = 8, METHOD = 10, NAME_AND_TYPE = 12;
    /** The size of each kind of constant, by its tag. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    private static final int PRIVATE = 2, VISIBILITY = 7, STATIC = 8;
    private static final int LDC_W = 0x13, ALOAD = 0x19, RETURN = 0xb1, INVOKESPECIAL = 0xb7, INVOKESTATIC = 0xb8;

    private final ByteBuffer in;
    private final String[] texts;
    private final ByteArrayOutputStream constants = new ByteArrayOutputStream(), methods = new ByteArrayOutputStream();
    private int constantCount;

    /** It hooks those methods with one of the names that take only objects and return nothing. */
    static byte[] add(byte[] bytes, List<String> names) throws IOException {
        return new Hooks(bytes.clone()).write(names);
    }

    private Hooks(byte[] bytes) {
        in = ByteBuffer.wrap(bytes);
        skip(8);
        texts = new String[constantCount = in.getChar()];
        for (int index = 1; index < constantCount; index++) {
            int tag = in.get(), size = tag == UTF8 ? in.getChar() : SIZES[tag];
            texts[index] = tag == UTF8 ? new String(bytes, in.position(), size, StandardCharsets.UTF_8) : null;
            index += tag == LONG || tag == DOUBLE ? 1 : 0;
            skip(size);
        }
    }

    private byte[] write(List<String> names) throws IOException {
        int constantsEnd = in.position(), owner = in.getChar(constantsEnd + 2);
        skip(6);
        skip(2 * in.getChar());
        for (int fields = in.getChar(); fields > 0; fields--) {
            skipMember();
        }
        int countAt = in.position(), count = in.getChar();
        for (int left = count; left > 0; left--) {
            int at = in.position(), access = in.getChar(at), name = in.getChar(at + 2), type = in.getChar(at + 4);
            if (names.contains(texts[name]) && texts[type].matches("\\((L[^;]+;)+\\)V")) {
                int renamed = text(texts[name] + "$");
                in.putChar(at, (char) (access & ~VISIBILITY | PRIVATE)).putChar(at + 2, (char) renamed);
                addMethod(access, name, type, constant(METHOD, owner, constant(NAME_AND_TYPE, renamed, type)));
                count++;
            }
            skipMember();
        }
        byte[] bytes = in.putChar(8, (char) constantCount).putChar(countAt, (char) count).array();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(bytes, 0, constantsEnd);
        constants.writeTo(out);
        out.write(bytes, constantsEnd, in.position() - constantsEnd);
        methods.writeTo(out);
        out.write(bytes, in.position(), in.remaining());
        return out.toByteArray();
    }

    /** Its code has no branch, and so needs no stack map. */
    private void addMethod(int access, int name, int type, int original) throws IOException {
        int first = (access & STATIC) == 0 ? 1 : 0, locals = first + texts[type].split(";").length - 1;
        int tell = constant(NAME_AND_TYPE, text("tell"), text("(Ljava/lang/String;Ljava/lang/Object;Ljava/lang/Object;)V"));
        ByteArrayOutputStream code = new ByteArrayOutputStream();
        write(code, LDC_W, constant(STRING, name));
        code.write(new byte[] {ALOAD, (byte) first, ALOAD, (byte) (locals - 1)});
        write(code, INVOKESTATIC, constant(METHOD, constant(CLASS, text("repairkit/Agent")), tell));
        for (int local = 0; local < locals; local++) {
            code.write(new byte[] {ALOAD, (byte) local});
        }
        write(code, first == 0 ? INVOKESTATIC : INVOKESPECIAL, original);
        code.write(RETURN);
        // One attribute, with its length, the sizes of the stack and the locals, and the code's length.
        writeShorts(methods, access, name, type, 1, text("Code"), 0, 12 + code.size(), locals + 3, locals, 0, code.size());
        code.writeTo(methods);
        writeShorts(methods, 0, 0);
    }

    private int text(String text) throws IOException {
        constants.write(UTF8);
        new DataOutputStream(constants).writeUTF(text);
        return constantCount++;
    }

    private int constant(int tag, int... references) {
        write(constants, tag, references);
        return constantCount++;
    }

    private static void write(ByteArrayOutputStream out, int tag, int... values) {
        out.write(tag);
        writeShorts(out, values);
    }

    private static void writeShorts(ByteArrayOutputStream out, int... values) {
        for (int value : values) {
            out.write(value >> 8);
            out.write(value);
        }
    }

    private void skipMember() {
        skip(6);
        for (int attributes = in.getChar(); attributes > 0; attributes--) {
            skip(2);
            skip(in.getInt());
        }
    }

    /** Java 8 has no `ByteBuffer.position(int)` of its own. */
    private void skip(int bytes) {
        ((java.nio.Buffer) in).position(in.position() + bytes);
    }
}
