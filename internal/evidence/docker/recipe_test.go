package docker

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/events"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

var _ = Describe("A container that is made again", func() {
	request := func(container, image string) settings {
		var (
			r        recipe
			supplied settings
		)
		Expect(json.Unmarshal([]byte(container), &r)).To(Succeed())
		Expect(json.Unmarshal([]byte(image), &supplied)).To(Succeed())
		body, _ := r.request(supplied, Replacement{ID: "sha256:old", Reference: "shop:1", RolledBackFrom: []string{"sha256:new"}})
		return body
	}

	It("keeps its own settings, and drops those of its image", func() {
		body := request(`{"Id": "0123456789abcdef", "HostConfig": {"FromALaterDocker": 1}, "Config": {"Hostname": "0123456789ab", "User": "shop",
			"Cmd": ["serve"], "Env": ["VERSION=2", "OWN=1"],
			"Labels": {"version": "2", "com.docker.compose.project": "shop", "com.docker.compose.image": "sha256:new"}}}`,
			`{"Cmd": ["serve"], "User": "", "Env": ["VERSION=2"], "Labels": {"version": "2", "com.docker.compose.project": "shop"}}`)
		Expect(Must(json.Marshal(body))).To(MatchJSON(`{"Image": "shop:1", "User": "shop", "Env": ["OWN=1"],
			"Labels": {"com.docker.compose.project": "shop", "com.docker.compose.image": "sha256:old", "guardian.rolled-back-from": "sha256:new"},
			"HostConfig": {"FromALaterDocker": 1, "Binds": [], "Mounts": [], "Links": []}, "NetworkingConfig": {"EndpointsConfig": {}}}`))
	})

	It("keeps the command beside an entrypoint of its own, and may have had no labels", func() {
		body := request(`{"HostConfig": {}, "Config": {"Entrypoint": ["wrap"], "Cmd": ["serve"], "Labels": null}}`, `{"Cmd": ["serve"]}`)
		Expect([]string{string(body["Entrypoint"]), string(body["Cmd"])}).To(Equal([]string{`["wrap"]`, `["serve"]`}))
	})

	It("gets the volumes that had no name, and its links", func() {
		body := request(`{"Config": {}, "HostConfig": {"Binds": ["named:/a/:ro"], "Mounts": [{"Target": "/b"}], "Links": ["/db:/shop/database"]},
			"Mounts": [{"Type": "volume", "Name": "named", "Destination": "/a"}, {"Type": "volume", "Name": "b1", "Destination": "/b"},
				{"Type": "volume", "Name": "c1", "Destination": "/c", "RW": true}]}`, `{}`)
		Expect(string(body["HostConfig"])).To(MatchJSON(
			`{"Binds": ["named:/a/:ro", "c1:/c"], "Mounts": [{"Target": "/b", "Source": "b1"}], "Links": ["db:database"]}`))
	})
})

// An event is written as "tag NAME ID", "pull NAME", or "ACTION CONTAINER NAME IMAGE".
var _ = DescribeTable("The images before a container's",
	func(reference, story, want string) {
		var past []events.Message
		for line := range strings.SplitSeq(story, ",") {
			words := strings.Fields(line)
			e := events.Message{Type: "image", Action: events.Action(words[0]), Actor: events.Actor{ID: words[1]}}
			switch words[0] {
			case "tag":
				e.Actor.ID, e.Actor.Attributes = words[2], map[string]string{"name": words[1]}
			case "pull":
			default:
				e.Type, e.Actor.Attributes = "container", map[string]string{"name": words[2], "image": words[3]}
			}
			past = append(past, e)
		}
		of := &inspected{container.InspectResponse{ID: "now", Name: "/shop", Config: &container.Config{Image: reference}}}
		found := pick.Each(earlierImages(past, of), func(f *predecessor) string { return fmt.Sprint(f.Reference, "=", f.ID, " ", f.moved) })
		Expect(strings.Join(found, ", ")).To(Equal(want))
	},
	Entry("are told by their own tags", "shop:3", "destroy a shop shop:1, destroy b shop shop:2, create now shop shop:3",
		"shop:2= false, shop:1= false"),
	Entry("are told by the tagging before they were made", "shop", "tag shop:latest A, create a shop shop, tag shop:latest B", "shop=A true"),
	Entry("are followed through a rename", "shop", "tag shop A, create a spare shop, tag shop B, rename a shop shop", "shop=A true"),
	Entry("are unknown where a pull has moved the tag", "shop", "pull shop:latest, destroy a shop shop", "shop= true"),
	Entry("are not those of another name", "shop:2", "destroy a other shop:1", ""),
)

const composeFile = `
services:
  web: {depends_on: {db: {condition: service_healthy}}, links: ["cache:redis"]}
  worker: {depends_on: [db]}
  db: {image: postgres}
`

var _ = Describe("A Compose project's needs", func() {
	needsOf := func(ctx context.Context, labels map[string]string) (map[string]Needs, error) {
		web := Surveyed{Labels: labels}
		web.Service = "web"
		return ProjectNeeds(ctx, &evidence.Files{Target: target.Local{}}, []Surveyed{web})
	}
	inFile := func(content string) map[string]string {
		return map[string]string{
			"com.docker.compose.project.config_files": "c.yml", "com.docker.compose.project.working_dir": Tree(Files{"c.yml": content}),
		}
	}

	It("come from Compose 2's label", func(ctx context.Context) {
		Expect(needsOf(ctx, map[string]string{"com.docker.compose.depends_on": "db:service_healthy:false,cache"})).
			To(Equal(map[string]Needs{"web": {"db": Healthy, "cache": Started}}))
	})

	It("come from Compose 1's file, however it was saved", func(ctx context.Context) {
		utf16 := "\xff\xfe" + strings.Join(strings.Split(composeFile, ""), "\x00") + "\x00"
		for _, content := range []string{composeFile, "\ufeff" + strings.ReplaceAll(composeFile, "\n", "\r\n"), utf16} {
			Expect(needsOf(ctx, inFile(content))).To(Equal(map[string]Needs{
				"web": {"db": Healthy, "cache": Started}, "worker": {"db": Started}, "db": {},
			}))
		}
	})

	It("are said to be unknown when that file is broken", func(ctx context.Context) {
		_, err := needsOf(ctx, inFile("services:\n\tweb: {}"))
		Expect(err).To(MatchError(ContainSubstring("not valid at line 2")))
	})
})

func FuzzComposeFile(f *testing.F) {
	f.Add(composeFile)
	f.Fuzz(func(_ *testing.T, content string) {
		_ = addNeedsInFile(map[string]Needs{"web": needsInLabel(content)}, []byte(content))
	})
}
