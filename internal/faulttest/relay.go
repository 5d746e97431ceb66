package faulttest

import (
	"bytes"
	"net"
	"sync"
	"time"
)

// A link is one client's connection, and the proxy's own to the server.
type link struct {
	client, server *net.TCPConn
	// held keeps back both bytes and the news that a side has closed.
	held bool
}

func (l *link) close() { _, _ = l.client.Close(), l.server.Close() }

// A chunk is bytes on their way.
type chunk struct {
	data []byte
	read time.Time
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.relays.Go(func() { p.serve(client.(*net.TCPConn)) })
	}
}

func (p *Proxy) serve(client *net.TCPConn) {
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server.(*net.TCPConn)}
	p.change(func() {
		p.accepted++
		if p.links[l] = true; p.closed {
			l.close()
		}
	})
	var ways sync.WaitGroup
	ways.Go(func() { p.relay(l, l.client, l.server) })
	ways.Go(func() { p.relay(l, l.server, l.client) })
	ways.Wait()
	p.change(func() { delete(p.links, l) })
}

// relay carries one way, and closes the link at its end.
func (p *Proxy) relay(l *link, from, to *net.TCPConn) {
	// Reading goes on while a chunk is delayed, or latency would bound the throughput.
	chunks := make(chan chunk, 16)
	go func() {
		defer close(chunks)
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			chunks <- chunk{bytes.Clone(buffer[:n]), time.Now()}
		}
	}()
	for c := range chunks {
		if !p.deliver(l, c, to) {
			break
		}
	}
	p.change(func() {
		p.awaitRelease(l)
		l.close()
	})
	for range chunks { // The reader ends now.
	}
}

func (p *Proxy) deliver(l *link, c chunk, to *net.TCPConn) bool {
	for len(c.data) > 0 {
		size, fault, latency := p.admit(l, len(c.data), to == l.server)
		time.Sleep(time.Until(c.read.Add(latency)))
		_, err := to.Write(c.data[:size])
		if fault != "" {
			p.change(func() { p.strike(l, fault) })
		}
		if err != nil || fault == HangUp || fault == Reset {
			return false
		}
		c.data = c.data[size:]
	}
	return true
}

// admit says how many of some bytes may pass, and which fault then strikes, if any.
func (p *Proxy) admit(l *link, size int, fromClient bool) (_ int, fault Fault, latency time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.awaitRelease(l)
	if left := p.offset - p.carried; p.fault != "" && left < int64(size) {
		size, fault, p.fault, p.struck = int(left), p.fault, "", true
	}
	if len(p.turns) == 0 || p.turns[len(p.turns)-1].FromClient != fromClient {
		p.turns = append(p.turns, Turn{p.carried, fromClient})
	}
	p.carried += int64(size)
	if fault == Stall || fault == Freeze {
		p.strike(l, fault) // Now, so that a Heal cannot come first.
		fault = ""
	}
	return size, fault, p.latency
}

func (p *Proxy) awaitRelease(l *link) {
	for (l.held || p.frozen) && !p.closed {
		p.changed.Wait()
	}
}

func (p *Proxy) strike(l *link, fault Fault) {
	switch fault {
	case HangUp:
		l.close()
	case Reset:
		l.held = true
		_ = l.client.SetLinger(0)
		_ = l.client.Close()
	case Stall:
		l.held = true
	case Freeze:
		p.frozen = true
	}
}
