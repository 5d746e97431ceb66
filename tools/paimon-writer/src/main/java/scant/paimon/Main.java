package scant.paimon;

import java.util.Arrays;

/** The command line of BenchTable. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        String[] rest = Arrays.copyOfRange(args, 1, args.length);
        BenchTable.write(Arguments.newFolder(rest, "Main-bench DIR ROWS"), Arguments.number(rest[1], 10));
    }
}
