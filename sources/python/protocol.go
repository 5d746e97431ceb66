package python

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A message, in either direction, is a count of parts and then each part after
// its length, as little-endian 32-bit numbers. The first part is a JSON header.
// The others are blobs: pickles, which Go only keeps, and Arrow IPC messages.
// python/scant/_worker/main.py says what each call takes and returns.

type request struct {
	Call      string            `json:"call"`
	File      string            `json:"file,omitempty"`
	Module    string            `json:"module,omitempty"`
	Folder    string            `json:"folder,omitempty"`
	Table     string            `json:"table,omitempty"`
	Options   map[string]string `json:"options,omitempty"`
	Overwrite bool              `json:"overwrite,omitempty"`
	Offers    []offer           `json:"offers,omitempty"`
	Disabled  map[string]string `json:"disabled,omitempty"`
	Limit     int64             `json:"limit,omitempty"`
	Partition int               `json:"partition,omitempty"`
	// Shared is the size of the shared memory, and Freed are the starts of places in it.
	Shared int   `json:"shared,omitempty"`
	Freed  []int `json:"freed,omitempty"`

	blobs [][]byte
}

type reply struct {
	Error string `json:"error"`
	// Batch marks a reply that carries rows, and is not a call's last.
	Batch bool `json:"batch"`
	// Place is where those rows are in the shared memory, unless they are the first blob.
	Place  *place   `json:"place"`
	Tables []string `json:"tables"`
	Class  string   `json:"class"`
	// Methods are those of the reader's that take an offer.
	Methods []string `json:"methods"`
	Taken   []bool   `json:"taken"`
	// Hungry marks a reply that asks for rows to write, and is not a call's last.
	Hungry bool `json:"hungry"`
	// Interrupted says that the user's code was stopped at an arbitrary point.
	Interrupted bool `json:"interrupted"`

	blobs [][]byte
	// rows is the IPC message of a Batch, which its receiver releases.
	rows *memory.Buffer
}

func (r request) encode() ([]byte, error) {
	header, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	message := binary.LittleEndian.AppendUint32(nil, uint32(1+len(r.blobs)))
	for _, part := range append([][]byte{header}, r.blobs...) {
		if uint64(len(part)) > math.MaxUint32 {
			return nil, errors.New("a batch is larger than 4 GiB: select smaller values")
		}
		message = binary.LittleEndian.AppendUint32(message, uint32(len(part)))
		message = append(message, part...)
	}
	return message, nil
}

func readReply(from io.Reader) (reply, error) {
	count, err := readLength(from)
	if err != nil {
		return reply{}, err
	}
	var parts [][]byte
	for range count {
		length, err := readLength(from)
		if err != nil {
			return reply{}, err
		}
		part := newPart(length)
		if _, err := io.ReadFull(from, part); err != nil {
			return reply{}, err
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return reply{}, errors.New("a message has no header")
	}
	r := reply{blobs: parts[1:]}
	err = json.Unmarshal(parts[0], &r)
	return r, err
}

func readLength(from io.Reader) (uint32, error) {
	var length [4]byte
	_, err := io.ReadFull(from, length[:])
	return binary.LittleEndian.Uint32(length[:]), err
}
