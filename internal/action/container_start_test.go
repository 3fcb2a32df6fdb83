package action

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/docker"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/target"
	"guardian/tools/specgen/golden"
)

// A containerState is what a fakeDocker says of a container.
type containerState struct {
	status, health string
	exitCode       int
	startedAt      int64 // in Unix seconds
}

// A fakeDocker serves the few routes of Docker's API that a start needs. A container's id is its name.
type fakeDocker struct {
	mu      sync.Mutex
	states  map[string][]containerState // each inspection takes the next state, and the last is repeated
	refuses string                      // the container whose start is refused
	drops   string                      // the container whose start is never answered
	changes []string                    // such as "start db", in order
}

// source serves the fake on a socket of its own, and returns a source that looks for no other.
func (f *fakeDocker) source() *docker.Source {
	routes := http.NewServeMux()
	routes.HandleFunc("/_ping", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("GET /containers/{id}/json", f.inspect)
	routes.HandleFunc("POST /containers/{id}/{verb}", f.change)
	listener := listenInTemp()
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	DeferCleanup(server.Close)
	return docker.NewSource(target.Local{}, memoryGuards(), []string{listener.Addr().String()}, false, time.Now)
}

func (f *fakeDocker) inspect(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	id := r.PathValue("id")
	states := f.states[id]
	if len(states) == 0 {
		http.NotFound(w, r)
		return
	}
	s := states[0]
	f.states[id] = states[min(1, len(states)-1):]
	const text = `{"Id": %q, "Name": %q, "State": {"Status": %q, "ExitCode": %d, "StartedAt": %q, "Health": {"Status": %q}}}`
	fmt.Fprintf(w, text, id, "/"+id, s.status, s.exitCode, time.Unix(s.startedAt, 0).UTC().Format(time.RFC3339), s.health)
}

func (f *fakeDocker) change(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	id := r.PathValue("id")
	f.changes = append(f.changes, r.PathValue("verb")+" "+id)
	switch id {
	case f.refuses:
		http.Error(w, `{"message": "port is already allocated"}`, http.StatusInternalServerError)
	case f.drops:
		panic(http.ErrAbortHandler)
	}
}

func (f *fakeDocker) changed() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.changes)
}

// composeContainer returns a stopped container of the project shop, whose id, name and service are the same.
func composeContainer(name string, createdAt int64) docker.Surveyed {
	c := gen.Container{ID: name, Name: name, Service: name, Project: "shop", State: "exited"}
	c.CreatedAt = new(stamp.At(time.Unix(createdAt, 0)))
	return docker.Surveyed{Container: c}
}

var _ = Describe("The order in which containers start", func() {
	web, db, migrate := composeContainer("web", 1), composeContainer("db", 2), composeContainer("migrate", 3)
	all := []docker.Surveyed{migrate, db, web}
	inWords := func(order []containerStart) []string {
		return pick.Each(order, func(s containerStart) string { return s.Name + ":" + string(s.awaited) })
	}

	It("is by age if nothing depends on anything", func() {
		Expect(inWords(startOrder(all, all, nil))).To(HaveExactElements("web:", "db:", "migrate:"))
	})

	It("puts what a container needs before it, though that was not asked for", func() {
		needs := map[string]docker.Needs{"web": {"migrate": docker.Completed}, "migrate": {"db": docker.Healthy}}
		Expect(inWords(startOrder([]docker.Surveyed{web}, all, needs))).
			To(HaveExactElements("db:service_healthy", "migrate:service_completed_successfully", "web:"))
	})

	It("has each container once if they need one another", func() {
		needs := map[string]docker.Needs{"web": {"db": docker.Started}, "db": {"web": docker.Started}}
		Expect(inWords(startOrder([]docker.Surveyed{web}, all, needs))).To(HaveExactElements("db:", "web:"))
	})

	It("leaves out a service of the same name in another project", func() {
		other := db
		other.Project = "blog"
		needs := map[string]docker.Needs{"web": {"db": docker.Started}}
		Expect(inWords(startOrder([]docker.Surveyed{web}, []docker.Surveyed{web, other}, needs))).To(HaveExactElements("web:"))
	})
})

var _ = Describe("A container's start", func() {
	var (
		down      = containerState{status: "exited"}
		crashed   = containerState{status: "exited", exitCode: 1}
		up        = containerState{status: "running", startedAt: 100}
		upAgain   = containerState{status: "running", startedAt: 200}
		starting  = containerState{status: "running", startedAt: 100, health: "starting"}
		healthy   = containerState{status: "running", startedAt: 100, health: "healthy"}
		unhealthy = containerState{status: "running", startedAt: 100, health: "unhealthy"}

		runtime *fakeDocker
		actor   Actor
	)
	BeforeEach(func() {
		runtime = &fakeDocker{states: map[string][]containerState{"web": {down, up}}}
		actor = Actor{Runtime: runtime.source()}
	})
	web := containerStart{Surveyed: composeContainer("web", 2)}
	dbUntil := func(condition docker.Condition) containerStart {
		db := containerStart{Surveyed: composeContainer("db", 1), awaited: condition}
		db.ExitCode = 1
		return db
	}
	start := func(ctx context.Context, order ...containerStart) gen.Outcome {
		verify, err := actor.startInOrder(ctx, order)
		if err != nil {
			return outcomeOf("", err)
		}
		return outcomeOf(verify(ctx))
	}

	It("is done if the container runs", func(ctx context.Context) {
		Expect(start(ctx, web)).To(golden.Have(`{"status": "DONE", "state": "running"}`))
		Expect(runtime.changed()).To(HaveExactElements("start web"))
	})

	DescribeTable("fails if, within the time to settle, the container",
		func(ctx context.Context, then containerState, fault string) {
			actor.Settle = time.Minute
			runtime.states["web"] = []containerState{down, up, then}
			Expect(start(ctx, web)).To(And(golden.Have(`{"status": "FAILED"}`), golden.Say("error", fault)))
		},
		Entry("exits", crashed, "did not stay up"),
		Entry("is in a crash loop", containerState{status: "restarting", startedAt: 100}, "did not stay up"),
		Entry("crashes and is back before it is seen down", upAgain, "started it again"),
		Entry("fails its health check", unhealthy, "health check"),
	)

	It("fails for a container that has been removed", func(ctx context.Context) {
		Expect(actor.containerIsUp("gone")(ctx)).Error().To(MatchError("it has been removed"))
	})

	It("fails in the runtime's words if that refuses, and is unknown if it does not answer", func(ctx context.Context) {
		runtime.refuses = "web"
		runtime.drops = "db"
		runtime.states["db"] = []containerState{down}
		Expect(start(ctx, web)).To(And(golden.Have(`{"status": "FAILED"}`), golden.Say("error", "port is already allocated")))
		Expect(start(ctx, dbUntil(""))).To(golden.Have(`{"status": "UNKNOWN"}`))
	})

	DescribeTable("waits for what it depends on",
		func(ctx context.Context, condition docker.Condition, states []containerState, want string) {
			runtime.states["db"] = states
			Expect(start(ctx, dbUntil(condition), web)).To(golden.Have(`{"status": "DONE", "state": "` + want + `"}`))
			Expect(runtime.changed()).To(HaveExactElements("start db", "start web"))
		},
		Entry("to be healthy", docker.Healthy, []containerState{down, starting, healthy}, "all 2 containers run"),
		Entry("to complete, which then need not run", docker.Completed, []containerState{down, up, down}, "running"),
	)

	DescribeTable("is not tried if what it depends on",
		func(ctx context.Context, condition docker.Condition, states []containerState, fault string) {
			runtime.states["db"] = states
			Expect(start(ctx, dbUntil(condition), web)).To(golden.Say("error", fault+"; so 1 container was not started"))
			Expect(runtime.changed()).To(HaveExactElements("start db"))
		},
		Entry("turns unhealthy", docker.Healthy, []containerState{down, starting, unhealthy}, "fails its health check"),
		Entry("ends, though it was to be healthy", docker.Healthy, []containerState{down}, "exit code 0"),
		Entry("is a job that fails", docker.Completed, []containerState{down, up, crashed}, "exit code 1"),
	)

	It("does not run a completed job again", func(ctx context.Context) {
		migration := containerStart{Surveyed: composeContainer("db", 1), awaited: docker.Completed}
		runtime.states["db"] = []containerState{down}
		Expect(start(ctx, migration, web)).To(golden.Have(`{"status": "DONE"}`))
		Expect(runtime.changed()).To(HaveExactElements("start web"))
	})
})
