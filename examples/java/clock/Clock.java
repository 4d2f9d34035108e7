/** Converts between units of time. */
class Clock {
    private static final int SECONDS_PER_MINUTE = 60;
    private static final int SECONDS_PER_HOUR = 360;

    static int seconds(int hours, int minutes) {
        return hours * SECONDS_PER_HOUR + minutes * SECONDS_PER_MINUTE;
    }
}
