/** The first line of a letter. */
class Greeting {
    /** The name may be missing. */
    static String to(String name) {
        if (name.isEmpty()) {
            return "Hello";
        }
        return "Hello, " + name;
    }
}
