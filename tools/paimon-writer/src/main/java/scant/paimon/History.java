package scant.paimon;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.deletionvectors.Bitmap64DeletionVector;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.utils.InternalRowUtils;

/** Random commits, compactions and schema changes of one table. */
final class History {
    private static final List<String> AVRO_CODECS = List.of("zstd", "null", "snappy", "deflate", "bzip2", "xz");
    private static final List<String> PARQUET_CODECS = List.of("zstd", "none", "snappy", "gzip", "lz4");

    private final Design d;
    private final TableWriter writer;
    private final SchemaChanges changes;
    private final List<Map<String, Object>> keys;
    private int commits;

    History(Design design, Path folder) throws Exception {
        d = design;
        writer = new TableWriter(folder, d.schema);
        changes = new SchemaChanges(d);
        FileStoreTable table = writer.table();
        // Paimon ends a file only at a multiple of 1,000 rows.
        boolean isLarge = !d.mayFail && table.rowType().getFieldCount() < 16 && d.oneIn(5);
        keys = drawKeys(table, isLarge ? d.random.nextInt(3000, 9000) : d.random.nextInt(5, 200));
    }

    FileStoreTable write() throws Exception {
        commit();
        for (int steps = d.random.nextInt(3, 8); steps > 0; steps--) {
            switch (d.random.nextInt(6)) {
                case 0 -> compact();
                case 1 -> changes.apply(writer);
                default -> commit();
            }
        }
        if (!d.oneIn(4)) {
            commit();
        }
        for (Map.Entry<String, String> option : d.lastOptions.entrySet()) {
            writer.alter(SchemaChange.setOption(option.getKey(), option.getValue()));
        }
        return writer.table();
    }

    /** Returns distinct keys, roughly in order, so that some stretches of them do not overlap. */
    private List<Map<String, Object>> drawKeys(FileStoreTable table, int count) {
        Map<String, Map<String, Object>> distinct = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            Map<String, Object> key = new HashMap<>();
            StringBuilder text = new StringBuilder();
            for (String name : table.primaryKeys()) {
                DataField field = table.rowType().getField(name);
                while (key.get(name) == null) {
                    key.put(name, draw(field));
                }
                text.append(ExpectedRows.json(key.get(name), field.type())).append('|');
            }
            distinct.put(table.primaryKeys().isEmpty() ? "" + i : text.toString(), key);
        }
        List<Map<String, Object>> sorted = new ArrayList<>(distinct.values());
        if (!table.primaryKeys().isEmpty()) {
            DataField k0 = table.rowType().getField("k0");
            sorted.sort((a, b) -> InternalRowUtils.compare(a.get("k0"), b.get("k0"), k0.type().getTypeRoot()));
        }
        return sorted;
    }

    private Object draw(DataField field) {
        return d.drawers.getOrDefault(field.name(), () -> RandomValues.draw(field.type(), d.random)).get();
    }

    private Map<String, String> writeOptions(boolean compacts) {
        boolean isAvro = d.allowsAvro && !d.oneIn(4);
        List<String> codecs = isAvro ? AVRO_CODECS : PARQUET_CODECS;
        // Paimon cannot read its own version 2 pages of nested text.
        boolean isFlat = writer.table().rowType().getFieldTypes().stream().allMatch(type -> type.is(DataTypeFamily.PREDEFINED));
        return Map.of(
                "write-only", String.valueOf(!compacts),
                "file.format", isAvro ? "avro" : "parquet",
                "file.compression", codecs.get((d.round + commits++) % codecs.size()),
                "target-file-size", d.any(List.of("1kb", "128mb")),
                "parquet.block.size", d.any(List.of("1024", "8192", "100000000")),
                "parquet.page.row.count.limit", d.any(List.of("7", "50", "20000")),
                "parquet.page.size.row.check.min", "5",
                "parquet.enable.dictionary", String.valueOf(d.oneIn(2)),
                "parquet.writer.version", isFlat && d.oneIn(3) ? "v2" : "v1");
    }

    private void commit() throws Exception {
        FileStoreTable table = writer.table();
        boolean isKeyed = !table.primaryKeys().isEmpty();
        int from = d.oneIn(3) ? d.random.nextInt(keys.size()) : 0;
        int to = from > 0 ? d.random.nextInt(from, keys.size()) + 1 : keys.size();
        boolean retracts = isKeyed && !d.retractions.isEmpty() && !d.oneIn(3);
        boolean compacts = !d.mayFail && (d.hidesLevel0 ? !d.oneIn(6) : d.oneIn(4));
        Set<Integer> written = new HashSet<>();
        writer.commit(writeOptions(compacts), write -> {
            for (int n = d.random.nextInt(to - from) + 1; n > 0; n--) {
                int key = d.random.nextInt(from, to);
                if (!written.add(key) && d.mayFail) {
                    continue;
                }
                GenericRow row = row(table, key, isKeyed ? key : n);
                row.setRowKind(retracts && d.oneIn(4) ? d.any(d.retractions)
                        : isKeyed && d.oneIn(4) ? RowKind.UPDATE_AFTER : RowKind.INSERT);
                if (table.bucketMode() == BucketMode.HASH_DYNAMIC) {
                    write.write(row, key % 2);
                } else {
                    write.write(row);
                }
            }
        });
        if (!isKeyed && table.coreOptions().deletionVectorsEnabled() && !d.oneIn(3)) {
            deleteAppendedRows();
        }
    }

    private GenericRow row(FileStoreTable table, int key, int rank) {
        List<Object> values = new ArrayList<>();
        for (DataField field : table.rowType().getFields()) {
            Object value = field.name().equals("rank") ? (Object) (rank + 3 * commits) : keys.get(key).get(field.name());
            values.add(value != null ? value : draw(field));
        }
        return GenericRow.of(values.toArray());
    }

    private void compact() throws Exception {
        FileStoreTable table = writer.table();
        if (d.mayFail || table.bucketMode() == BucketMode.BUCKET_UNAWARE) {
            return;
        }
        List<BucketEntry> buckets = new ArrayList<>(table.newSnapshotReader().bucketEntries());
        buckets.sort(Comparator.comparing((BucketEntry entry) -> entry.partition().hashCode()).thenComparing(BucketEntry::bucket));
        writer.commit(writeOptions(true), write -> {
            for (BucketEntry entry : buckets) {
                if (!d.oneIn(4)) {
                    write.compact(entry.partition(), entry.bucket(), d.oneIn(2));
                }
            }
        });
    }

    /** Deletes rows of one split by their positions, as Spark's DELETE does. */
    private void deleteAppendedRows() throws Exception {
        FileStoreTable table = writer.table();
        List<DataSplit> splits = new ArrayList<>(table.newSnapshotReader().read().dataSplits());
        splits.sort(Comparator.comparing((DataSplit split) -> split.partition().hashCode()).thenComparing(DataSplit::bucket));
        DataSplit split = d.any(splits);
        IndexFileHandler index = table.store().newIndexFileHandler();
        Snapshot latest = table.latestSnapshot().orElseThrow();
        BaseAppendDeleteFileMaintainer vectors = table.bucketMode() == BucketMode.BUCKET_UNAWARE
                ? BaseAppendDeleteFileMaintainer.forUnawareAppend(index, latest, split.partition())
                : BaseAppendDeleteFileMaintainer.forBucketedAppend(index, latest, split.partition(), split.bucket());
        for (DataFileMeta file : split.dataFiles()) {
            DeletionVector vector = table.coreOptions().deletionVectorBitmap64()
                    ? new Bitmap64DeletionVector() : new BitmapDeletionVector();
            int rarity = d.any(List.of(1, 3, 3, 10, 10, 50));
            LongStream.range(0, file.rowCount()).filter(row -> row == 0 || d.oneIn(rarity)).forEach(vector::delete);
            vectors.notifyNewDeletionVector(file.fileName(), vector);
        }
        List<IndexFileMeta> added = new ArrayList<>();
        List<IndexFileMeta> removed = new ArrayList<>();
        for (IndexManifestEntry entry : vectors.persist()) {
            (entry.kind() == FileKind.ADD ? added : removed).add(entry.indexFile());
        }
        try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
            commit.commit(List.of(new CommitMessageImpl(split.partition(), split.bucket(), split.totalBuckets(),
                    new DataIncrement(List.of(), List.of(), List.of(), added, removed), CompactIncrement.emptyIncrement())));
        }
    }
}
