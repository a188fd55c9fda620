import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Derby on disk. It compiles each statement to a class of its own, in the oldest format. */
public class DerbyLedger {
    public static void main(String[] args) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:derby:ledger;create=true");
                Statement statement = database.createStatement()) {
            database.setAutoCommit(false);
            statement.execute("create table entry (id int primary key, account varchar(9), amount decimal(9, 2))");
            PreparedStatement insert = database.prepareStatement("insert into entry values (?, ?, ? / 4.0)");
            for (int id = 0; id < 500; id++) {
                insert.setInt(1, id);
                insert.setString(2, "acct" + id * id % 7);
                insert.setInt(3, id * 37 % 101 - 40);
                insert.execute();
            }
            database.commit();
            statement.execute("delete from entry where amount < 0");
            database.rollback();
            ResultSet rows = statement.executeQuery("select account, count(*), sum(amount) from entry e"
                    + " where amount > (select avg(amount) from entry where account = e.account)"
                    + " and id < 60 group by account order by 1");
            while (rows.next()) {
                System.out.println(rows.getString(1) + " " + rows.getInt(2) + " " + rows.getBigDecimal(3));
            }
            database.commit();
        }
    }
}
