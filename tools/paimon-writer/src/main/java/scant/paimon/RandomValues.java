package scant.paimon;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;

/** Draws values of any type, with NULLs, negatives and awkward strings among them. */
final class RandomValues {
    private static final String[] STRINGS = {
        "", "a", "a\0", "a\0b", "ab", "b", "Z", "é", "\uFFFD", "😀", "a long shared prefix", "a long shared prefix 2"
    };
    private static final double[] DOUBLES = {
        0.0, -0.0, 1.5, -1.5, 0.1, 1e30, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
    };

    private RandomValues() {}

    static Object draw(DataType type, Random random) {
        if (type.isNullable() && random.nextInt(5) == 0) {
            return null;
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> random.nextBoolean();
            case TINYINT -> (byte) random.nextInt();
            case SMALLINT -> (short) random.nextInt();
            case INTEGER -> random.nextInt();
            case BIGINT -> random.nextLong();
            case FLOAT -> (float) DOUBLES[random.nextInt(DOUBLES.length)];
            case DOUBLE -> DOUBLES[random.nextInt(DOUBLES.length)];
            case DECIMAL -> decimal((DecimalType) type, random);
            case CHAR, VARCHAR -> BinaryString.fromString(STRINGS[random.nextInt(STRINGS.length)]);
            case BINARY, VARBINARY -> bytes(random);
            case DATE -> random.nextInt(-30_000, 30_000);
            case TIME_WITHOUT_TIME_ZONE -> random.nextInt(86_400_000);
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    timestamp(DataTypeChecks.getPrecision(type), random);
            case ARRAY -> new GenericArray(Stream.generate(() -> draw(((ArrayType) type).getElementType(), random))
                    .limit(random.nextInt(4)).toArray());
            case MAP -> map(((MapType) type).getKeyType(), ((MapType) type).getValueType(), random);
            case MULTISET -> map(((MultisetType) type).getElementType(), DataTypes.INT().notNull(), random);
            case ROW -> GenericRow.of(
                    ((RowType) type).getFieldTypes().stream().map(field -> draw(field, random)).toArray());
            default -> throw new IllegalArgumentException("cannot draw " + type);
        };
    }

    private static Decimal decimal(DecimalType type, Random random) {
        BigInteger unscaled = new BigInteger(random.nextInt(3 * type.getPrecision()) + 1, random);
        BigDecimal value = new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), type.getScale());
        return Decimal.fromBigDecimal(value, type.getPrecision(), type.getScale());
    }

    private static byte[] bytes(Random random) {
        byte[] bytes = new byte[random.nextInt(10)];
        random.nextBytes(bytes);
        return bytes;
    }

    private static Timestamp timestamp(int precision, Random random) {
        long step = (long) Math.pow(10, 9 - precision);
        long nanos = random.nextLong() / 4 / step * step;
        return Timestamp.fromEpochMillis(Math.floorDiv(nanos, 1_000_000), Math.floorMod(nanos, 1_000_000));
    }

    private static GenericMap map(DataType key, DataType value, Random random) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            entries.put(draw(key.notNull(), random), draw(value, random));
        }
        return new GenericMap(entries);
    }
}
