package docker

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
)

var _ = Describe("An answer that does not fit moby's types", func() {
	DescribeTable("still describes the container",
		func(config, hostConfig, health string) {
			var seen inspected
			Expect(decode(&seen)(strings.NewReader(`{"Id": "a", "Name": "/web",
				"Config": {` + config + `, "Image": "shop:1", "Env": ["A=1"]},
				"HostConfig": {` + hostConfig + `, "Memory": 1024, "PortBindings": {"80/tcp": [{"HostIp": "", "HostPort": "8080"}]}},
				"NetworkSettings": {"Ports": {"53/udp": null, "81/tcp": [{"HostIp": "127.0.0.1", "HostPort": "8081"}]},
					"Networks": {"shop": {"Gateway": "", "MacAddress": "", "IPAddress": "10.88.0.2"}, "none": null}},
				"State": {"Status": "running", "StartedAt": "2026-03-01T10:00:00.5+01:00", "FinishedAt": "0001-01-01T00:00:00Z",
					"Health": {"Log": [{` + health + `, "Output": "refused"}], "Status": "unhealthy"}}}`))).To(Succeed())
			found := seen.surveyed(time.Date(2026, 3, 1, 9, 1, 0, 0, time.UTC))
			Expect([]any{found.Name, found.Image, found.State, found.Health, found.HealthOutput, found.UpSeconds, found.MemoryLimitBytes}).
				To(Equal([]any{"web", "shop:1", "running", "unhealthy", "refused", 59.5, int64(1024)}))
			Expect(found.FinishedAt).To(BeNil())
			Expect(found.Exposed).To(Equal([]int64{80}))
			Expect(found.Bindings).To(Equal([]gen.ContainerBindings{{Port: 8080, Inside: 80}, {Host: "127.0.0.1", Port: 8081, Inside: 81}}))
			Expect(found.Networks).To(ContainElement(And(HaveField("Address", "10.88.0.2"), HaveField("Gateway", ""))))
		},
		Entry("from Podman 4's command",
			`"Entrypoint": "/start", "StopSignal": 15, "ExposedPorts": {"80/tcp": {}}`,
			`"ConsoleSize": [0, 0], "Ulimits": [{"Name": "RLIMIT_NOFILE", "Soft": 1024, "Hard": 1024}]`,
			`"Start": "2026-03-01 09:00:00 +0000 UTC"`),
		Entry("from Docker 20.10",
			`"ExposedPorts": {"7000-7010/tcp": {}, "80/tcp": {}}, "Healthcheck": {"Interval": 30000000000}`,
			`"Dns": ["not an address"], "KernelMemory": 0`,
			`"Start": "2026-03-01T09:00:00Z"`),
	)

	It("still lists the containers of Podman's command", func() {
		var all []listed
		Expect(decode(&all)(strings.NewReader(`[{"Command": ["serve"], "Created": "now", "Mounts": ["/data"], "Id": "a",
			"Ports": [{"host_port": 80}], "State": "exited", "Status": "Exited (1)"}]`))).To(Succeed())
		Expect(all).To(HaveExactElements(And(HaveField("ID", "a"), HaveField("State", BeEquivalentTo("exited")))))
	})

	It("still gives the exit code of a program in Podman", func() {
		var state execState
		Expect(decode(&state)(strings.NewReader(`{"DetachKeys": "ctrl-p,ctrl-q", "ExitCode": 3, "ID": "a"}`))).To(Succeed())
		Expect(state.ExitCode).To(HaveValue(Equal(3)))
	})

	DescribeTable("is an error if the container's state cannot be read", func(answer string) {
		Expect(decode(new(inspected))(strings.NewReader(answer))).NotTo(Succeed())
	}, Entry(nil, `{"Id": "a", "State": "running"}`), Entry(nil, `{"Id": "a", "State": {"Status": 3}}`), Entry(nil, `[]`))
})
