package scant.paimon;

import static org.apache.paimon.data.BinaryString.fromString;
import static org.apache.paimon.types.DataTypes.*;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.types.DataType;
import org.apache.paimon.utils.RoaringBitmap32;
import org.apache.paimon.utils.RoaringBitmap64;

/**
 * Adds a column for each aggregate function. A name that starts with "set_" holds an array in no
 * defined order, and "rbm32_" or "rbm64_" a bitmap.
 */
final class Functions {
    private static final Set<String> RETRACTING =
            Set.of("sum", "product", "last_value", "last_non_null_value", "collect", "merge_map", "nested_update");
    private static final List<String> WORDS =
            List.of("a", "b", "a,b", "b;c", "c a", ",", "", " ", "\u00a0", "\u2003", "😀", "\uFFFD");
    private static final DataType ITEM = ROW(FIELD(0, "id", INT()), FIELD(1, "n", INT()), FIELD(2, "word", STRING()));

    private final Design d;
    private final boolean mayIgnoreRetract;
    private final List<String> columns = new ArrayList<>();

    Functions(Design design, boolean mayIgnoreRetract) {
        this.d = design;
        this.mayIgnoreRetract = mayIgnoreRetract;
    }

    List<String> columns() {
        return columns;
    }

    Functions scalars() {
        add("sum", SMALLINT(), () -> (short) d.random.nextInt(-50, 50));
        add("sum", BIGINT(), () -> (long) d.random.nextInt());
        add("sum", FLOAT(), () -> d.random.nextFloat());
        add("sum", DOUBLE());
        add("sum", DECIMAL(12, 2), () -> Decimal.fromUnscaledLong(d.random.nextInt(-9999, 9999), 12, 2));
        add("sum", DECIMAL(38, 1), () -> decimal(38, 1, "9e36", "-9e36", "0.1", "-7", "5e36"));
        add("product", BIGINT(), () -> d.any(List.of(1L, 1L, -1L, -1L, 2L, -3L)));
        add("product", DOUBLE());
        add("product", DECIMAL(4, 2), () -> decimal(4, 2, "0.5", "-0.05", "1.25", "-2", "40"));
        for (String function : List.of("min", "max")) {
            add(function, d.any(d.scalars().stream().filter(type -> !type.equals(BOOLEAN())).toList()));
            add(function, d.any(List.of(DOUBLE(), FLOAT(), STRING())));
        }
        for (String function : List.of("first_value", "last_value", "last_non_null_value",
                d.any(List.of("first_non_null_value", "first_not_null_value")))) {
            add(function, d.anyType());
        }
        add("bool_and", BOOLEAN());
        add("bool_or", BOOLEAN());
        add("listagg", STRING(), this::word);
        options(add("listagg", STRING(), this::word),
                "distinct", "true", "list-agg-delimiter", d.any(List.of(",", ";", "", "a,")));
        return this;
    }

    /** Adds arithmetic that now and then overflows or cannot divide. */
    Functions extremes() {
        for (String function : List.of("sum", "product")) {
            add(function, TINYINT(), () -> rarely(1, -128, 127, -1).byteValue());
            add(function, INT(), () -> rarely(1, Integer.MIN_VALUE, 65536, -1, 0));
            add(function, BIGINT(), () -> rarely(1L, Long.MIN_VALUE, Long.MAX_VALUE, -1L));
        }
        add("product", DECIMAL(10, 2), () -> decimal(10, 2, rarely("1.5", "3", "0")));
        return this;
    }

    Functions collections() {
        add("collect", ARRAY(INT()), () -> array(this::number));
        add("collect", ARRAY(BYTES()), () -> array(() -> new byte[d.random.nextInt(2)]));
        options(add("set_", "collect", ARRAY(STRING()), () -> array(this::word)), "distinct", "true");
        options(add("set_", "collect", ARRAY(DOUBLE()), () -> RandomValues.draw(ARRAY(DOUBLE()), d.random)), "distinct", "true");
        options(add("collect", ARRAY(ITEM.notNull()), () -> new GenericArray(few(this::item))), "distinct", "true");
        add("merge_map", MAP(STRING(), INT()), () -> map(this::word, this::number));
        add("merge_map_with_keytime", MAP(INT(), ITEM), () -> map(this::number, this::item));
        options(add("nested_update", ARRAY(ITEM), () -> array(this::item)), "count-limit", d.any(List.of("2", "1000")));
        String nullKeys = d.any(List.of("merge", "ignore"));
        options(add("set_", "nested_update", ARRAY(ITEM), () -> array(this::item)),
                "nested-key", d.any(List.of("id", "id,word")), "nested-key-null-strategy", nullKeys);
        options(add("set_", "nested_update", ARRAY(ITEM), () -> array(this::item)),
                "nested-key", "id", "nested-sequence-field", d.any(List.of("n", "word,n")));
        options(add("set_", "nested_partial_update", ARRAY(ITEM), () -> array(this::item)),
                "nested-key", "id", "nested-key-null-strategy", nullKeys);
        add("rbm32_", "rbm32", BYTES(), this::bitmap32);
        add("rbm64_", "rbm64", BYTES(), this::bitmap64);
        return this;
    }

    private void add(String function, DataType type) {
        add(function, type, () -> RandomValues.draw(type, d.random));
    }

    private String add(String function, DataType type, Supplier<Object> drawer) {
        return add("f_", function, type, drawer);
    }

    private String add(String prefix, String function, DataType type, Supplier<Object> drawer) {
        String name = prefix + function + "_" + columns.size();
        columns.add(name);
        d.column(name, type, drawer);
        options(name, "aggregate-function", function);
        if (mayIgnoreRetract && (!RETRACTING.contains(function) || d.oneIn(5))) {
            options(name, "ignore-retract", "true");
        }
        return name;
    }

    private void options(String column, String... pairs) {
        for (int i = 0; i < pairs.length; i += 2) {
            d.option("fields." + column + "." + pairs[i], pairs[i + 1]);
        }
    }

    @SafeVarargs
    private <T> T rarely(T usual, T... others) {
        return d.oneIn(40) ? others[d.random.nextInt(others.length)] : usual;
    }

    private Decimal decimal(int precision, int scale, String... choices) {
        return Decimal.fromBigDecimal(new BigDecimal(d.any(List.of(choices))), precision, scale);
    }

    private Object word() {
        return fromString(d.any(WORDS));
    }

    private Object number() {
        return d.random.nextInt(4);
    }

    private Object orNull(Supplier<Object> drawer) {
        return d.oneIn(6) ? null : drawer.get();
    }

    private Object item() {
        return GenericRow.of(orNull(this::number), orNull(this::number), orNull(this::word));
    }

    private Object[] few(Supplier<Object> drawer) {
        return Stream.generate(drawer).limit(d.random.nextInt(4)).toArray();
    }

    private Object array(Supplier<Object> drawer) {
        return new GenericArray(few(() -> orNull(drawer)));
    }

    private Object map(Supplier<Object> keys, Supplier<Object> values) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (Object key : few(keys)) {
            entries.put(key, orNull(values));
        }
        return new GenericMap(entries);
    }

    /** Draws lone values and runs, and rarely enough of them to fill a container of bits. */
    private void members(LongConsumer add) {
        for (int i = d.random.nextInt(4); i > 0; i--) {
            long start = d.oneIn(2) ? d.random.nextInt(200_000) : d.random.nextLong();
            int step = d.random.nextInt(1, 3);
            for (int n = d.oneIn(300) ? 5000 : d.random.nextInt(1, 6); n > 0; n--) {
                add.accept(start + (long) n * step);
            }
        }
    }

    private Object bitmap32() {
        RoaringBitmap32 bitmap = new RoaringBitmap32();
        members(value -> bitmap.add((int) value));
        return bitmap.serialize();
    }

    private Object bitmap64() {
        RoaringBitmap64 bitmap = new RoaringBitmap64();
        members(bitmap::add);
        try {
            return bitmap.serialize();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
