/** A balance in cents. */
class Account {
    private long balance;

    Account(long balance) {
        balance = balance;
    }

    void deposit(long amount) {
        balance += amount;
    }

    long getBalance() {
        return balance;
    }
}
