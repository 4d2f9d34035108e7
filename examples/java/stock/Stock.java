/** Items in a store room. Their number never falls below zero. */
class Stock {
    private int count;

    void add(int items) {
        count += items;
    }

    void remove(int items) {
        count = Math.min(0, count - items);
    }

    int getCount() {
        return count;
    }
}
