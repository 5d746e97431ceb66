package serve

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/scant-sql/scant/internal/pgwire"
)

const codeSuccess = "00000"

type metrics struct {
	registry                                *prometheus.Registry
	queries, refusals                       *prometheus.CounterVec
	sourceRows, sourceBytes, sourceRequests *prometheus.CounterVec
	rows                                    prometheus.Counter
	seconds                                 prometheus.Histogram
}

func newMetrics(s *Server) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, value func() int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	gauge("scant_connections", "Clients that are logged in.", func() int { return s.wire.Connections() })
	gauge("scant_queries_running", "Queries that hold a place.", func() int { running, _ := s.gate.load(); return running })
	gauge("scant_queries_waiting", "Queries that wait for a place.", func() int { _, waiting := s.gate.load(); return waiting })
	m.refusals = counter("scant_connections_refused_total", "Clients that were turned away.", "sqlstate")
	m.queries = counter("scant_queries_total", "Queries that have ended. 00000 is success.", "sqlstate")
	m.rows = counter("scant_result_rows_total", "Rows that queries gave their clients.").WithLabelValues()
	m.sourceRows = counter("scant_source_rows_total", "Rows received from a source.", "source")
	m.sourceBytes = counter("scant_source_bytes_total", "Bytes received from a source, or read from its files.", "source")
	m.sourceRequests = counter("scant_source_requests_total", "Statements sent to a source, files opened, or calls to its reader.", "source")
	m.seconds = add.NewHistogram(prometheus.HistogramOpts{
		Name: "scant_query_seconds", Help: "Time from a query's arrival to its end.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 11),
	})
	m.queries.WithLabelValues(codeSuccess)
	for _, source := range s.options.Sources {
		for _, counters := range []*prometheus.CounterVec{m.sourceRows, m.sourceBytes, m.sourceRequests} {
			counters.WithLabelValues(source.Name)
		}
	}
	return m
}

func (m *metrics) refused(code string) { m.refusals.WithLabelValues(code).Inc() }

func (m *metrics) observe(r *run) {
	// A statement that fails while it is being described is never run.
	if !r.isQuery && r.err == nil {
		return
	}
	for _, work := range r.progress.Sources() {
		m.sourceRows.WithLabelValues(work.Source).Add(float64(work.Rows))
		m.sourceBytes.WithLabelValues(work.Source).Add(float64(work.Bytes))
		m.sourceRequests.WithLabelValues(work.Source).Add(float64(work.Requests))
	}
	code := codeSuccess
	if failure, ok := errors.AsType[*pgwire.Error](r.err); ok {
		code = failure.Code
	}
	m.rows.Add(float64(r.sent))
	m.seconds.Observe(time.Since(r.began).Seconds())
	m.queries.WithLabelValues(code).Inc()
}

// Monitor serves /health and /metrics. It asks for no password, so it belongs on loopback.
func (s *Server) Monitor() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		if s.wire.Draining() {
			http.Error(w, "draining", http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok") // The caller may be gone.
	})
	return mux
}
