package scant.paimon;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.types.RowKind;

/** Commits to any table or branch, compacting as its options say. */
final class Commits {
    private Commits() {}

    /** Makes a row of Java values, with Strings for text. */
    static GenericRow row(Object... values) {
        GenericRow row = new GenericRow(values.length);
        for (int i = 0; i < values.length; i++) {
            row.setField(i, values[i] instanceof String text ? BinaryString.fromString(text) : values[i]);
        }
        return row;
    }

    static GenericRow delete(Object... values) {
        GenericRow row = row(values);
        row.setRowKind(RowKind.DELETE);
        return row;
    }

    static FileStoreTable compacting(FileStoreTable table) {
        return table.copy(Map.of("write-only", "false"));
    }

    static void write(FileStoreTable table, List<GenericRow> rows) throws Exception {
        commit(table, prepare(table, rows));
    }

    /** Writes files. With dynamic buckets, the first column must be an INT key, which picks one of three. */
    static List<CommitMessage> prepare(FileStoreTable table, List<GenericRow> rows) throws Exception {
        Path scratch = Files.createTempDirectory("paimon-writer");
        try (IOManager io = IOManager.create(scratch.toString());
                BatchTableWrite write = table.newBatchWriteBuilder().newWrite()) {
            write.withIOManager(io);
            for (GenericRow row : rows) {
                if (table.bucketMode() == BucketMode.HASH_DYNAMIC) {
                    write.write(row, Math.floorMod(row.getInt(0), 3));
                } else {
                    write.write(row);
                }
            }
            return write.prepareCommit();
        } finally {
            Files.delete(scratch);
        }
    }

    static void commit(FileStoreTable table, List<CommitMessage> messages) throws Exception {
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        try (BatchTableCommit commit = builder.newCommit()) {
            commit.commit(messages);
        }
    }
}
