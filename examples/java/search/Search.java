/** Finds values in sorted arrays. */
class Search {
    /** The index of the key, or -1. */
    static int indexOf(int[] values, int key) {
        int low = 0;
        int high = values.length - 1;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (values[middle] == key) {
                return middle;
            } else if (values[middle] < key) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1;
    }
}
