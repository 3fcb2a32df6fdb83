package toolset_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/evidence/prometheus"
	. "guardian/internal/testkit"
	"guardian/internal/toolset"
	"guardian/internal/topology"
	"guardian/tools/specgen/golden"
)

var _ = Describe("A fleet of members", func() {
	healthy := func(context.Context) gen.FleetHost { return gen.FleetHost{Status: gen.StatusHealthy} }
	// fleet has 100 members. The first few hang until the spec ends, whatever their context says.
	fleet := func(parallel, hanging int, triage func(context.Context) gen.FleetHost) *toolset.Fleet {
		f, released := &toolset.Fleet{Parallel: parallel, HostTimeout: time.Minute}, make(chan gen.FleetHost)
		DeferCleanup(func() { close(released) })
		for i := range 100 {
			m := toolset.Member{Name: fmt.Sprintf("h%02d", i), Groups: []string{[]string{"even", "odd"}[i%2]}, Triage: triage}
			if i < hanging {
				m.Triage = func(context.Context) gen.FleetHost { return <-released }
			}
			f.Members = append(f.Members, m)
		}
		return f
	}

	DescribeTable("answers for all of 100 within the call's deadline when 10 hang",
		func(parallel int) {
			ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
			defer cancel()
			var progress []int
			reporting := catalog.WithProgress(ctx, func(done, _ int) { progress = append(progress, done) })
			r := Must(fleet(parallel, 10, healthy).FleetTriage(reporting, gen.FleetTriageInput{}))
			Expect(ctx.Err()).NotTo(HaveOccurred())
			Expect(r).To(golden.Have(`{"status": "UNKNOWN", "hosts": {"healthy": 90, "unknown": 10},
				"findings": [{"unreachable": "timeout", "count": 10}]}`))
			Expect(progress).To(HaveLen(100))
			Expect(slices.IsSorted(progress)).To(BeTrue())
		},
		Entry("32 at a time", 32),
		Entry("with fewer turns than hosts that hang", 4),
	)

	It("gives up on a host at its own deadline", func(ctx context.Context) {
		f := fleet(32, 1, healthy)
		f.HostTimeout = 500 * time.Millisecond
		Expect(f.FleetTriage(ctx, gen.FleetTriageInput{})).To(golden.Have(`{"hosts": {"healthy": 99}, "findings": [{"hosts": ["h00"]}]}`))
	}, SpecTimeout(10*time.Second))

	It("asks no more hosts at once than it may", func(ctx context.Context) {
		var mu sync.Mutex
		running, most := 0, 0
		count := func(step int) {
			mu.Lock()
			defer mu.Unlock()
			running += step
			most = max(most, running)
		}
		Must(fleet(8, 0, func(ctx context.Context) gen.FleetHost {
			count(1)
			defer count(-1)
			time.Sleep(10 * time.Millisecond)
			return healthy(ctx)
		}).FleetTriage(ctx, gen.FleetTriageInput{}))
		Expect(most).To(And(BeNumerically(">", 1), BeNumerically("<=", 8)))
	})

	It("does not blame a host that it never asked", func() {
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		Expect(fleet(8, 0, healthy).FleetTriage(ctx, gen.FleetTriageInput{})).To(golden.Have(
			`{"status": "UNKNOWN", "findings": [{"kind": "EVIDENCE_MISSING"}], "notChecked": [{"what": "everything", "count": 100}]}`))
	})

	It("loses only the host whose triage panics", func(ctx context.Context) {
		f := fleet(8, 0, healthy)
		f.Members[7].Triage = func(context.Context) gen.FleetHost { panic("a bug") }
		Expect(f.FleetTriage(ctx, gen.FleetTriageInput{})).To(golden.Have(`{"hosts": {"healthy": 99}, "findings": [{"hosts": ["h07"]}]}`))
	})

	It("counts a member that Prometheus also has once, by its own verdict", func(ctx context.Context) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch query := r.FormValue("query"); {
			case query == "":
				fmt.Fprint(w, `{"status": "success", "data": []}`)
			case strings.Contains(query, "up{"):
				fmt.Fprint(w, `{"status": "success", "data": {"resultType": "vector", "result": [
					{"metric": {"job": "g", "instance": "h00:3001"}, "value": [1, "0"]},
					{"metric": {"job": "g", "instance": "far:3001"}, "value": [1, "0"]}]}}`)
			default:
				fmt.Fprint(w, `{"status": "success", "data": {"resultType": "vector", "result": []}}`)
			}
		}))
		defer server.Close()
		f := fleet(8, 0, healthy)
		f.Scene = func() (none topology.Scene) { return none }
		address := func() (*url.URL, string, error) { return Must(url.Parse(server.URL)), "", nil }
		f.Prometheus = &prometheus.Source{HostLabel: "instance", Address: address}
		Expect(f.FleetTriage(ctx, gen.FleetTriageInput{})).
			To(golden.Have(`{"hosts": {"total": 101, "healthy": 100}, "findings": [{"hosts": ["far"]}]}`))
	})

	It("asks only the group, and names the groups when there is no such one", func(ctx context.Context) {
		f := fleet(8, 1, healthy)
		Expect(f.FleetTriage(ctx, gen.FleetTriageInput{Group: new("odd")})).To(golden.Have(`{"status": "HEALTHY", "hosts": {"total": 50}}`))
		Expect(f.FleetTriage(ctx, gen.FleetTriageInput{Group: new("od")})).Error().
			To(And(MatchError(catalog.ErrArguments), MatchError(HaveSuffix("are even, odd"))))
	}, SpecTimeout(10*time.Second))
})
