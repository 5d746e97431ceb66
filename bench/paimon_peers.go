package main

import (
	"os/exec"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/peer"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

// paimonReaders are BenchReader.java and paimon_peer.py, which must give these totals. A request
// to them is "count" or "totals" (see [data.PaimonTotals]), and then the rows: "limit" or "all".
func paimonReaders(b *rig.Bench, table data.PaimonTable, rows string, totals data.Totals, javaWarmUps int) []race.Contender {
	java := peer.New(b, "Java Paimon", func() (*exec.Cmd, error) {
		cmd := b.Command(data.PaimonScript, "BenchReader", table.Dir)
		cmd.Env = append(cmd.Env, "JAVA_OPTS=-XX:+UseParallelGC -Xms2g")
		_, err := b.Installed()
		return cmd, err
	})
	java.Silent = true
	readers := []race.Contender{
		receiving(java, rows, totals),
		receiving(peer.Script(b, "pypaimon", "pypaimon", "paimon_peer.py", "pypaimon", table.Dir), rows, totals),
		receiving(peer.Script(b, "pypaimon-rust", "pypaimon", "paimon_peer.py", "pypaimon-rust", table.Dir), rows, totals),
		peer.Absent("Spark", "its Paimon connector could not be installed"),
	}
	readers[0].WarmUps = javaWarmUps
	return readers
}

// parquetDecoder only decodes the table's data files. It may map them, so its bytes are not counted.
func parquetDecoder(b *rig.Bench, table data.PaimonTable, name, id string) race.Contender {
	p := peer.Script(b, name+" only decoding", "parquet", "paimon_peer.py", id, table.Dir)
	return p.Contender(race.Answering(table.Stored.Count(), p.Rows, "count all")).
		As(p.Name, score.Limit).Checked(race.Asking(table.Stored, p.Rows, "totals all"))
}

// receiving checks the totals of a peer's rows once, and is timed on only receiving them.
func receiving(p *peer.Peer, rows string, totals data.Totals) race.Contender {
	return p.Contender(race.Answering(totals.Count(), p.Rows, "count "+rows)).
		With(p.Probe(rig.Tree.Reads)).Checked(race.Asking(totals, p.Rows, "totals "+rows))
}
