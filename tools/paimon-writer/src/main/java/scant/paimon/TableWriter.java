package scant.paimon;

import java.nio.file.Path;
import java.util.Map;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;

/** One table in a local folder. Nothing is compacted unless asked. */
final class TableWriter {
    private final org.apache.paimon.fs.Path root;
    private final SchemaManager schemas;

    TableWriter(Path folder, Schema.Builder schema) throws Exception {
        root = new org.apache.paimon.fs.Path(folder.toString());
        schemas = new SchemaManager(LocalFileIO.create(), root);
        schemas.createTable(schema.option("write-only", "true").build());
    }

    FileStoreTable table() {
        return FileStoreTableFactory.create(LocalFileIO.create(), root);
    }

    /** Adds one level-0 file to each bucket that gets rows. */
    void commit(Iterable<GenericRow> rows) throws Exception {
        commit(Map.of("write-buffer-size", "3gb", "target-file-size", "8gb"), write -> {
            for (GenericRow row : rows) {
                write.write(row);
            }
        });
    }

    /** Compacts bucket 0 of an unpartitioned table, in full or as Paimon sees fit. */
    void compact(boolean full) throws Exception {
        commit(Map.of("write-only", "false"), write -> write.compact(BinaryRow.EMPTY_ROW, 0, full));
    }

    void alter(SchemaChange... changes) throws Exception {
        schemas.commitChanges(changes);
    }

    /** Removes the files that only older snapshots need. */
    void expireHistory() {
        ExpireConfig latestOnly = ExpireConfig.builder()
                .snapshotRetainMin(1).snapshotRetainMax(1).snapshotMaxDeletes(Integer.MAX_VALUE).build();
        table().newExpireSnapshots().config(latestOnly).expire();
    }

    interface Work {
        void run(BatchTableWrite write) throws Exception;
    }

    void commit(Map<String, String> options, Work work) throws Exception {
        BatchWriteBuilder builder = table().copy(options).newBatchWriteBuilder();
        try (IOManager scratch = IOManager.create(System.getProperty("java.io.tmpdir"));
                BatchTableWrite write = builder.newWrite();
                BatchTableCommit commit = builder.newCommit()) {
            write.withIOManager(scratch);
            work.run(write);
            commit.commit(write.prepareCommit());
        }
    }
}
