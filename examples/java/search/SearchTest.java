/** Run with {@code java -ea}. */
class SearchTest {
    public static void main(String[] arguments) {
        int[] values = {2, 3, 5, 7, 11};
        for (int i = 0; i < values.length; i++) {
            assert Search.indexOf(values, values[i]) == i;
        }
        assert Search.indexOf(values, 4) == -1;
        assert Search.indexOf(new int[0], 4) == -1;
    }
}
