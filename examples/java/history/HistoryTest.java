/** Run with {@code java -ea}. */
class HistoryTest {
    public static void main(String[] arguments) {
        History history = new History();
        history.visit("home");
        assert history.current().equals("home");
        history.visit("help");
        assert history.current().equals("help");
    }
}
