package peer

import (
	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/rig"
)

// Spark has a Python source's table as the view "products".
func Spark(b *rig.Bench, p data.Products) *Peer { return withProducts(b, "Spark", "spark", p) }

// Sail has a Python source's table as the view "products".
func Sail(b *rig.Bench, p data.Products) *Peer { return withProducts(b, "Sail", "sail", p) }

func withProducts(b *rig.Bench, name, engine string, p data.Products) *Peer {
	return Script(b, name, engine, "peer.py", append([]string{engine}, p.Arguments()...)...)
}
