import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.SplittableRandom;

/** H2 in memory: a request reads one document of a table, and rewrites another. */
final class H2Service implements Service {
    static final int TEXT_LENGTH = 1800;
    /** With H2's objects for a row. */
    static final int ROW_BYTES = 2000;

    final SplittableRandom random = new SplittableRandom(19);
    final int count;
    final PreparedStatement read;
    final PreparedStatement write;

    H2Service(long liveBytes) throws SQLException {
        count = (int) (liveBytes / ROW_BYTES);
        Connection db = DriverManager.getConnection("jdbc:h2:mem:documents");
        try (Statement sql = db.createStatement()) {
            sql.execute("create table document(id int primary key, text varchar)");
        }
        read = db.prepareStatement("select length(text) from document where id = ?");
        write = db.prepareStatement("update document set text = ? where id = ?");
        try (PreparedStatement insert = db.prepareStatement("insert into document(text, id) values (?, ?)")) {
            for (int id = 0; id < count; id++) {
                store(insert, id);
            }
        }
    }

    void store(PreparedStatement statement, int id) throws SQLException {
        String word = Long.toHexString(random.nextLong() | Long.MIN_VALUE);
        statement.setString(1, word.repeat(random.nextInt(TEXT_LENGTH / 2, TEXT_LENGTH * 3 / 2) / word.length()));
        statement.setInt(2, id);
        statement.executeUpdate();
    }

    @Override
    public long serve() throws SQLException {
        store(write, random.nextInt(count));
        read.setInt(1, random.nextInt(count));
        try (ResultSet row = read.executeQuery()) {
            row.next();
            return row.getInt(1);
        }
    }
}
