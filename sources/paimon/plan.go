package paimon

import (
	"context"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// planner turns a snapshot's manifests into a scan's splits.
type planner struct {
	*scan
	hidesLevel0 bool
	buckets     *bucketPruner
	vectors     map[format.VectorKey]*format.Vector

	// manifests are those that the partition filters leave. One is in loaded once it has been read.
	manifests []*format.Manifest
	loaded    map[*format.Manifest][]*dataFile
	deleted   map[format.Identity]bool
}

func (s *scan) newPlanner(ctx context.Context) (*planner, error) {
	p := &planner{
		scan: s, hidesLevel0: s.table.hidesLevel0(),
		loaded: make(map[*format.Manifest][]*dataFile), deleted: make(map[format.Identity]bool),
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		p.manifests, err = s.matchingManifests(ctx)
		return err
	})
	group.Go(func() (err error) {
		p.vectors, err = s.table.vectors(ctx)
		return err
	})
	p.buckets = s.newBucketPruner(ctx)
	return p, group.Wait()
}

// splits prunes the table's files and deals out the rest.
func (s *scan) splits(ctx context.Context) ([]split, error) {
	return s.planned.get(func() ([]split, error) {
		if s.table.isFormatTable {
			return s.listedSplits()
		}
		p, err := s.newPlanner(ctx)
		if err != nil {
			return nil, err
		}
		if err := p.load(ctx, p.manifests); err != nil {
			return nil, err
		}
		var files []*dataFile
		for _, manifest := range p.manifests {
			files = append(files, p.loaded[manifest]...)
		}
		return p.splitsOf(p.live(files))
	})
}

// load reads those of the manifests that it has not read yet.
func (p *planner) load(ctx context.Context, manifests []*format.Manifest) error {
	manifests = slices.DeleteFunc(slices.Clone(manifests), func(manifest *format.Manifest) bool {
		_, isLoaded := p.loaded[manifest]
		return isLoaded
	})
	read := make([]*manifestFiles, len(manifests))
	err := inParallel(ctx, p.table.root, manifests, func(ctx context.Context, i int, manifest *format.Manifest) (err error) {
		read[i], err = p.readManifest(ctx, manifest)
		return err
	})
	if err != nil {
		return err
	}
	for i, files := range read {
		p.loaded[manifests[i]] = files.added
		for _, identity := range files.deleted {
			p.deleted[identity] = true
		}
	}
	return nil
}

// live is right only once every manifest that could delete one of the files is loaded.
func (p *planner) live(files []*dataFile) []*dataFile {
	return slices.DeleteFunc(slices.Clone(files), func(file *dataFile) bool { return p.deleted[file.identity] })
}

// lazySplits gives the same rows as splits, but reads a manifest only when it must.
func (s *scan) lazySplits(ctx context.Context) iter.Seq2[split, error] {
	return func(yield func(split, error) bool) {
		send := func(splits []split, err error) bool {
			if err != nil {
				yield(split{}, err)
			}
			return err == nil && !slices.ContainsFunc(splits, func(s split) bool { return !yield(s, nil) })
		}
		if s.table.isFormatTable || s.planned.isLoaded() {
			send(s.splits(ctx))
		} else if p, err := s.newPlanner(ctx); err != nil {
			send(nil, err)
		} else {
			p.walk(ctx, send)
		}
	}
}

// smallManifests is how many bytes of manifests take a remote store little longer to send than one.
const smallManifests = 512 << 10

// nextManifests returns those to fetch together with manifest i: the further a read has come, the more.
func (p *planner) nextManifests(i int) []*format.Manifest {
	rest, count := p.manifests[i:], 0
	for size := int64(0); p.table.root.IsRemote() && count < min(len(rest), remoteRequests); count++ {
		if size += rest[count].Size; size > smallManifests {
			break
		}
	}
	return rest[:min(max(count, i+1), len(rest))]
}

// walk sends the splits of each partition of each manifest in turn, until send returns false.
func (p *planner) walk(ctx context.Context, send func([]split, error) bool) {
	standAlone, sent := p.table.filesStandAlone(), make(map[string]bool)
	ranges := p.partitionRanges(p.manifests)
	byPartition := make(map[*format.Manifest]map[string][]*dataFile)
	filesOf := func(manifest *format.Manifest, id string) []*dataFile {
		if byPartition[manifest] == nil {
			byPartition[manifest] = make(map[string][]*dataFile)
			for _, file := range p.loaded[manifest] {
				byPartition[manifest][file.partition.id] = append(byPartition[manifest][file.partition.id], file)
			}
		}
		return byPartition[manifest][id]
	}
	for i, manifest := range p.manifests {
		if _, isLoaded := p.loaded[manifest]; !isLoaded {
			if err := p.load(ctx, p.nextManifests(i)); err != nil {
				send(nil, err)
				return
			}
		}
		for _, files := range groupBy(p.loaded[manifest], func(file *dataFile) string { return file.partition.id }) {
			of := files[0].partition
			if sent[of.id] {
				continue
			}
			// Any manifest may delete one of these files, or add one that overwrites its rows.
			var related []*format.Manifest
			for j, other := range p.manifests {
				if (other.Deleted > 0 || !standAlone) && mayHold(ranges[j], of.values) {
					related = append(related, other)
				}
			}
			if err := p.load(ctx, related); err != nil {
				send(nil, err)
				return
			}
			if !standAlone {
				files, sent[of.id] = nil, true
				for _, other := range p.manifests {
					if _, isLoaded := p.loaded[other]; isLoaded {
						files = append(files, filesOf(other, of.id)...)
					}
				}
			}
			if !send(p.splitsOf(p.live(files))) {
				return
			}
		}
	}
}
