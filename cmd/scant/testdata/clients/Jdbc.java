import java.math.BigDecimal;
import java.sql.*;
import java.time.*;
import java.util.*;

/** Uses scant serve through PostgreSQL's JDBC driver. Its arguments are a URL and a password. */
public class Jdbc {
    public static void main(String[] args) throws Exception {
        try (Connection conn = DriverManager.getConnection(args[0], "scant", args[1])) {
            listings(conn.getMetaData());
            whatScantLacks(conn.getMetaData());
            results(conn);
            preparedStatements(conn);
            session(conn);
        }
        System.out.println("all passed");
    }

    static void listings(DatabaseMetaData meta) throws SQLException {
        expect("[scant]", rows(meta.getCatalogs(), "TABLE_CAT"));
        expect("[down, information_schema, pg, pg.sales, pg_catalog, public, py, shop]", rows(meta.getSchemas(), "TABLE_SCHEM"));
        expect("[shop customers TABLE, shop notes TABLE]",
            rows(meta.getTables("scant", "sh%", "%", null), "TABLE_SCHEM", "TABLE_NAME", "TABLE_TYPE"));
        expect("[big_orders, names]", rows(meta.getTables(null, null, null, new String[] {"VIEW"}), "TABLE_NAME"));
        expect("[a_b, axb]", rows(meta.getTables(null, "pg.sales", "a_b", null), "TABLE_NAME"));
        expect("[a_b]", rows(meta.getTables(null, "pg.sales", "a" + meta.getSearchStringEscape() + "_b", null), "TABLE_NAME"));
        expect("[1 id int8 19 0 YES, 2 customer_id int4 10 0 YES, 3 item text 2147483647 0 YES, 4 amount numeric 10 2 YES, 5 placed date 13 0 YES]",
            rows(meta.getColumns(null, "pg", "orders", null),
                "ORDINAL_POSITION", "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "DECIMAL_DIGITS", "IS_NULLABLE"));
        expect("[scant SELECT]", rows(meta.getTablePrivileges(null, "pg", "orders"), "GRANTEE", "PRIVILEGE"));
        expect(true, rows(meta.getTypeInfo(), "TYPE_NAME", "DATA_TYPE").containsAll(List.of("int4 4", "_text 2003", "timestamptz 93")));
        expect(true, meta.getSQLKeywords().contains("qualify"));
        expect(63, meta.getMaxColumnNameLength());
    }

    static void whatScantLacks(DatabaseMetaData meta) throws SQLException {
        for (ResultSet none : List.of(
                meta.getPrimaryKeys(null, "pg", "orders"), meta.getImportedKeys(null, "pg", "orders"),
                meta.getExportedKeys(null, "pg", "orders"), meta.getIndexInfo(null, "pg", "orders", false, false),
                meta.getBestRowIdentifier(null, "pg", "orders", 0, true), meta.getUDTs(null, "pg", "%", null),
                meta.getFunctions(null, "pg", "%"), meta.getProcedures(null, "pg", "%"),
                meta.getProcedureColumns(null, "pg", "%", "%"))) {
            expect(false, none.next());
        }
    }

    static void results(Connection conn) throws SQLException {
        List<String> listed = rows(conn.getMetaData().getColumns(null, "pg", "every_type", "%"), "COLUMN_NAME", "TYPE_NAME", "DATA_TYPE");
        // From its sixth run, a statement is prepared on the server and its results are binary.
        try (PreparedStatement statement = conn.prepareStatement("SELECT * FROM \"pg\".\"every_type\"")) {
            for (int run = 0; run < 7; run++) {
                ResultSet row = statement.executeQuery();
                ResultSetMetaData meta = row.getMetaData();
                List<String> described = new ArrayList<>();
                for (int i = 1; i <= meta.getColumnCount(); i++) {
                    described.add(meta.getColumnName(i) + " " + meta.getColumnTypeName(i) + " " + meta.getColumnType(i));
                }
                expect(listed, described);
                expect("12 3", meta.getPrecision(7) + " " + meta.getScale(7));
                row.next();
                expect(List.of(true, 2, 4, 8L, 0.5f, 0.1, new BigDecimal("12.345"), "h\u00e9llo"),
                    List.of(row.getObject(1), row.getObject(2), row.getObject(3), row.getObject(4),
                        row.getObject(5), row.getObject(6), row.getObject(7), row.getObject(8)));
                expect("[0, -1]", Arrays.toString(row.getBytes("raw")));
                expect("2024-02-29", row.getObject("day", LocalDate.class));
                expect("01:02:03.500", row.getObject("clock", LocalTime.class));
                expect("2024-02-29T01:02:03.250", row.getObject("ts", LocalDateTime.class));
                expect("2024-02-29T01:02:03Z", row.getTimestamp("tz").toInstant());
                expect("[1, null, 3]", Arrays.toString((Object[]) row.getArray("ints").getArray()));
            }
        }
    }

    /** serve_clients_test.go looks for the last id in the source's log. */
    static void preparedStatements(Connection conn) throws SQLException {
        String query = "SELECT item FROM pg.orders WHERE id = ? AND item <> ? AND amount > ? AND placed >= ?";
        try (PreparedStatement statement = conn.prepareStatement(query)) {
            expect("text", statement.getMetaData().getColumnTypeName(1));
            expect("int8", statement.getParameterMetaData().getParameterTypeName(1));
            for (long id = 4201; id <= 4208; id++) {
                statement.setLong(1, id);
                statement.setString(2, "it's");
                statement.setBigDecimal(3, new BigDecimal("1.5"));
                statement.setDate(4, java.sql.Date.valueOf("2024-01-01"));
                expect("[item " + id + "]", rows(statement.executeQuery(), "item"));
            }
        }
    }

    static void session(Connection conn) throws SQLException {
        expect(true, conn.isValid(120));
        expect("[Asia/Tokyo]", rows(conn.createStatement().executeQuery("SHOW TimeZone"), "TimeZone"));
        conn.setSchema("shop");
        expect("shop", conn.getSchema());
        conn.setReadOnly(true);
        conn.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
        expect(Connection.TRANSACTION_READ_UNCOMMITTED, conn.getTransactionIsolation());
        conn.setAutoCommit(false);

        Statement paged = conn.createStatement();
        paged.setFetchSize(700);
        ResultSet orders = paged.executeQuery("SELECT id FROM pg.orders ORDER BY id");
        orders.next();
        Savepoint savepoint = conn.setSavepoint();
        try {
            conn.createStatement().executeQuery("SELECT * FROM pg.missing");
            throw new AssertionError("pg.missing was found");
        } catch (SQLException e) {
            expect("42P01", e.getSQLState());
        }
        conn.rollback(savepoint);
        expect("[from shop]", rows(conn.createStatement().executeQuery("SELECT * FROM notes"), "note"));
        List<String> rest = rows(orders, "id");
        expect("4999 5000", rest.size() + " " + rest.get(rest.size() - 1));
        conn.commit();
    }

    static List<String> rows(ResultSet result, String... columns) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
            StringJoiner row = new StringJoiner(" ");
            for (String column : columns) {
                row.add(result.getString(column));
            }
            rows.add(row.toString());
        }
        return rows;
    }

    static void expect(Object want, Object got) {
        if (!(want instanceof String ? want.equals(String.valueOf(got)) : want.equals(got))) {
            throw new AssertionError("got " + got + ", want " + want);
        }
    }
}
