/** Run with {@code java -ea}. */
class AccountTest {
    public static void main(String[] arguments) {
        Account account = new Account(100);
        account.deposit(20);
        assert account.getBalance() == 120;
        assert new Account(7).getBalance() == 7;
    }
}
