package connector

import "context"

// Splitter is a Scan whose rows can be read in parts by other processes, as the tasks
// of a Spark job do. Its sessions must be [Resumer]s.
type Splitter interface {
	// Split is called in place of Partitions. The parts together hold each of the scan's
	// rows once, and none holds a secret.
	Split(ctx context.Context, req SplitRequest) (SplitAnswer, error)
}

// SplitRequest says what parts are wanted.
type SplitRequest struct {
	// Bytes is about the most that a part should hold, as the source stores it.
	Bytes int64
	// Ordered asks for parts that are runs of the scan's own partitions, in their order
	// and with their rows in order. A seeded sample depends on that.
	Ordered bool
}

// PartBytes is how much a part should hold of a scan of this size. It is less than
// Bytes where that would leave too few parts to keep a small cluster busy.
func (r SplitRequest) PartBytes(total int64) int64 {
	const wantedParts = 64
	return max(1, min(r.Bytes, total/wantedParts))
}

// SplitAnswer is a scan's parts, or the reason why one process must read it all.
type SplitAnswer struct {
	// Shared is what the readers of all the parts need.
	Shared []byte
	// Parts is empty for a scan that is known to have no rows.
	Parts  []Part
	Reason string
}

// A Part is some of a scan's rows, as data.
type Part struct {
	Data []byte
	// Partitions is how many the resumed scan has.
	Partitions int
}

// Resumer is a Session that reads the parts of a [Splitter].
type Resumer interface {
	// Resume returns a scan of one part, with the schema that the split scan had. It is
	// made no offers. A part must hold a version if its format can change between releases.
	Resume(ctx context.Context, req ResumeRequest) (Scan, error)
}

// ResumeRequest holds a [SplitAnswer]'s Shared, and the Data of one of its parts.
type ResumeRequest struct {
	Shared, Part []byte
}

// Pinner is a Session whose tables a later session, in any process, can see as they are now.
type Pinner interface {
	// Pin describes the state of the tables that the session has opened, and holds no
	// secret. A session that gets it as [Query].Pin sees that state, or fails.
	Pin() ([]byte, error)
}
