/** Summaries of measurements. */
class Average {
    static double of(double[] values) {
        double sum = 0;
        for (int i = 1; i < values.length; i++) {
            sum += values[i];
        }
        return sum / values.length;
    }
}
