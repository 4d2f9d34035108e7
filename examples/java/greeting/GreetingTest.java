/** Run with {@code java -ea}. */
class GreetingTest {
    public static void main(String[] arguments) {
        assert Greeting.to("Ada").equals("Hello, Ada");
        assert Greeting.to("").equals("Hello");
        assert Greeting.to(null).equals("Hello");
    }
}
