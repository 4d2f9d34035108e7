/** Run with {@code java -ea}. */
class StockTest {
    public static void main(String[] arguments) {
        Stock stock = new Stock();
        stock.add(5);
        stock.remove(2);
        assert stock.getCount() == 3;
        stock.remove(9);
        assert stock.getCount() == 0;
    }
}
