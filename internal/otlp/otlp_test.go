package otlp_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gleak"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	_ "google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"guardian/internal/otlp"
	"guardian/internal/otlp/otlptest"
	. "guardian/internal/testkit"
)

func TestOTLP(t *testing.T) {
	SetDefaultEventuallyTimeout(20 * time.Second)
	Run(t, "OTLP")
}

// open takes NAME=value, where a name that does not begin with OTEL_ is short for OTEL_EXPORTER_OTLP_NAME.
func open(settings ...string) (*otlp.Exporter, error) {
	env := map[string]string{}
	for _, s := range settings {
		if !strings.HasPrefix(s, "OTEL_") {
			s = "OTEL_EXPORTER_OTLP_" + s
		}
		name, value, _ := strings.Cut(s, "=")
		env[name] = value
	}
	e, err := otlp.New(func(name string) string { return env[name] }, "1.2.3")
	DeferCleanup(e.Close)
	return e, err
}

func export(spans []otlp.Span, settings ...string) (dropped int64) {
	e := Must(open(settings...))
	for _, s := range spans {
		e.Add(s)
	}
	e.Close()
	return e.Dropped()
}

func some(n int) []otlp.Span { return make([]otlp.Span, n) }

type delivery struct {
	uri    string
	header http.Header
	spans  []otlp.Span
}

// A collector gives the answers in turn, and then accepts everything. An answer is an HTTP status or a gRPC code.
type collector struct {
	ptraceotlp.UnimplementedGRPCServer
	answers  []int
	wait     time.Duration // that it asks for
	rejected int64
	hangs    bool
	tls      *tls.Config

	served atomic.Int64
	got    chan delivery
}

func (c *collector) receive(ctx context.Context, d delivery) (answer int, _ ptraceotlp.ExportResponse) {
	c.got <- d
	if c.hangs {
		<-ctx.Done()
	}
	if n := int(c.served.Add(1)); n <= len(c.answers) {
		answer = c.answers[n-1]
	}
	response := ptraceotlp.NewExportResponse()
	response.PartialSuccess().SetRejectedSpans(c.rejected)
	return answer, response
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer GinkgoRecover()
	answer, response := c.receive(r.Context(), delivery{r.RequestURI, r.Header, Must(otlptest.Decode(r))})
	switch {
	case answer != 0:
		w.Header().Set("Location", "/elsewhere")
		w.Header().Set("Retry-After", strings.TrimSuffix(c.wait.String(), "s"))
		http.Error(w, "s3cret", answer)
	case r.Header.Get("Content-Type") == "application/json":
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(Must(response.MarshalJSON()))
	default:
		w.Header().Set("Content-Type", "application/x-protobuf")
		_, _ = w.Write(Must(response.MarshalProto()))
	}
}

func (c *collector) Export(ctx context.Context, r ptraceotlp.ExportRequest) (ptraceotlp.ExportResponse, error) {
	sent, _ := metadata.FromIncomingContext(ctx)
	header := http.Header{}
	for name, values := range sent {
		header.Set(name, values[0])
	}
	answer, response := c.receive(ctx, delivery{header: header, spans: otlptest.Spans(r.Traces())})
	verdict := status.New(codes.Code(answer), "s3cret")
	if answer != 0 && c.wait > 0 {
		verdict = Must(verdict.WithDetails(&errdetails.ErrorInfo{}, &errdetails.RetryInfo{RetryDelay: durationpb.New(c.wait)}))
	}
	return response, verdict.Err()
}

// serve gives the settings that reach c, and more. The first is the endpoint.
func (c *collector) serve(protocol string, more ...string) []string {
	c.got = make(chan delivery, 1000)
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	scheme := "http://"
	var options []grpc.ServerOption
	if c.tls != nil {
		scheme = "https://"
		options = append(options, grpc.Creds(credentials.NewTLS(c.tls)))
	}
	if protocol == "grpc" {
		server := grpc.NewServer(options...)
		ptraceotlp.RegisterGRPCServer(server, c)
		go func() { _ = server.Serve(listener) }()
		DeferCleanup(server.Stop)
	} else {
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: c}, TLS: c.tls}
		DeferCleanup(server.Close)
		if c.tls != nil {
			server.StartTLS()
		} else {
			server.Start()
		}
	}
	return append([]string{"ENDPOINT=" + scheme + listener.Addr().String(), "PROTOCOL=" + protocol}, more...)
}

func (c *collector) next() (d delivery) {
	GinkgoHelper()
	Eventually(c.got).Should(Receive(&d))
	return d
}

// mutualTLS makes one certificate that serves as the authority, the server's and the client's.
func mutualTLS() (_ *tls.Config, directory string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed := Must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: Must(x509.MarshalPKCS8PrivateKey(private))})
	config := &tls.Config{
		Certificates: []tls.Certificate{Must(tls.X509KeyPair(certificate, key))},
		ClientAuth:   tls.RequireAndVerifyClientCert,
		ClientCAs:    x509.NewCertPool(),
	}
	config.ClientCAs.AppendCertsFromPEM(certificate)
	return config, Tree(Files{"cert": string(certificate), "key": string(key)})
}

var _ = Describe("An exporter", func() {
	var log *gbytes.Buffer
	logged := func(text string) int { return strings.Count(string(log.Contents()), text) }
	BeforeEach(func() {
		log = gbytes.NewBuffer()
		DeferCleanup(slog.SetDefault, slog.Default())
		slog.SetDefault(slog.New(slog.NewTextHandler(io.MultiWriter(log, GinkgoWriter), nil)))
	})
	AfterEach(func() { Expect(logged("s3cret")).To(BeZero()) })

	DescribeTableSubtree("over", func(protocol string) {
		DescribeTable("delivers every field, and counts what is rejected", func(compression string) {
			start := time.Unix(1_800_000_000, 123_456_789).UTC()
			values := []otlp.Attribute{
				{Key: "long", Value: strings.Repeat("é\"\x00", 9000)}, {Key: "empty", Value: ""},
				{Key: "least", Value: int64(math.MinInt64)}, {Key: "zero", Value: int64(0)},
				{Key: "ratio", Value: 0.25}, {Key: "none", Value: 0.0}, {Key: "up", Value: math.Inf(1)}, {Key: "down", Value: math.Inf(-1)},
				{Key: "yes", Value: true}, {Key: "no", Value: false},
			}
			root := otlp.Span{
				Trace: [16]byte{1, 15: 0xfe}, ID: [8]byte{2}, Name: "triage", Start: start, End: start.Add(time.Second), Attributes: values,
			}
			child := otlp.Span{
				Trace: root.Trace, ID: [8]byte{3}, Parent: root.ID, Name: "a\xff", Error: "b\xff",
				Attributes: []otlp.Attribute{{Key: "c\xff", Value: "d\xff"}, {Key: "int", Value: 7}, {Key: "other", Value: time.Second}},
			}
			c := &collector{rejected: 1}
			notANumber := otlp.Span{Attributes: []otlp.Attribute{{Key: "nan", Value: math.NaN()}}}
			settings := c.serve(protocol, "COMPRESSION="+compression, "HEADERS=plain=1", "TRACES_HEADERS= authorization = Basic%20a+b== ,x=%2C,")
			Expect(export([]otlp.Span{root, child, notANumber}, settings...)).To(BeEquivalentTo(1))

			resource := []otlp.Attribute{{Key: "resource.service.name", Value: "guardian"}, {Key: "resource.service.version", Value: "1.2.3"}}
			root.Attributes = append(root.Attributes, resource...)
			child.Name, child.Error, child.Start, child.End = "a\uFFFD", "b\uFFFD", time.Unix(0, 0).UTC(), time.Unix(0, 0).UTC()
			child.Attributes = append([]otlp.Attribute{
				{Key: "c\uFFFD", Value: "d\uFFFD"}, {Key: "int", Value: int64(7)}, {Key: "other", Value: "1s"},
			}, resource...)
			d := c.next()
			Expect(d.spans[:2]).To(Equal([]otlp.Span{root, child}))
			Expect(d.spans[2].Attributes[0].Value).To(Satisfy(math.IsNaN))
			Expect([]string{d.header.Get("Authorization"), d.header.Get("X"), d.header.Get("Plain")}).To(Equal([]string{"Basic a+b==", ",", ""}))
			Expect(d.header.Get("User-Agent")).To(MatchRegexp(`^guardian/1\.2\.3( grpc-go/\S+)?$`))
		}, Entry(nil, "none"), Entry(nil, "gzip"))

		It("sends the user and password of the endpoint", func() {
			c := new(collector)
			settings := c.serve(protocol)
			settings[0] = strings.Replace(settings[0], "://", "://a:b@", 1)
			Expect(export(some(1), settings...)).To(BeZero())
			Expect(c.next().header.Get("Authorization")).To(Equal("Basic YTpi"))
		})

		It("is not misled by what the SDK reads from the process's environment", func() {
			_, files := mutualTLS()
			GinkgoT().Setenv("OTEL_EXPORTER_OTLP_CERTIFICATE", files+"/cert") // beside a plain endpoint, the SDK alone refuses to start
			GinkgoT().Setenv("OTEL_EXPORTER_OTLP_HEADERS", "plain=1")
			c := new(collector)
			Expect(export(some(1), c.serve(protocol)...)).To(BeZero())
			Expect(c.next().header).NotTo(HaveKey("Plain"))
		})

		It("checks the collector's certificate, and shows its own", func() {
			config, files := mutualTLS()
			c := &collector{tls: config}
			Expect(export(some(1), c.serve(protocol, "CERTIFICATE="+files+"/cert")...)).To(BeEquivalentTo(1))
			identity := c.serve(protocol, "INSECURE=true", "CLIENT_CERTIFICATE="+files+"/cert", "TRACES_CLIENT_KEY="+files+"/key")
			Expect(export(some(1), identity...)).To(BeEquivalentTo(1))
			Expect(logged("failed to verify certificate")).To(Equal(1))
			Expect(export(some(1), append(identity, "TRACES_CERTIFICATE="+files+"/cert")...)).To(BeZero())
			Expect(c.got).To(HaveLen(1))
		})

		It("is held up by no collector that hangs, and leaves no goroutine", func() {
			c := &collector{hangs: true}
			settings := c.serve(protocol, "OTEL_BSP_MAX_QUEUE_SIZE=4", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1", "TIMEOUT=0")
			before := gleak.Goroutines()
			e := Must(open(settings...))
			e.Add(otlp.Span{})
			c.next()
			for _, s := range some(100) {
				e.Add(s)
			}
			Expect(e.Dropped()).To(BeEquivalentTo(96))
			start := time.Now()
			e.Close() // with no timeout on the export, only the limit on flushing ends this
			Expect(time.Since(start)).To(BeNumerically(">=", time.Second), "it gives the last batch its time")
			Expect(e.Dropped()).To(BeEquivalentTo(101))
			Expect([]int{logged("full queue"), logged("could not be exported")}).To(Equal([]int{1, 1}))
			Eventually(gleak.Goroutines).ShouldNot(gleak.HaveLeaked(before))
		})

		It("gives up a batch at the timeout", func() {
			e := Must(open((&collector{hangs: true}).serve(protocol, "TIMEOUT=600000", "TRACES_TIMEOUT=20", "OTEL_BSP_SCHEDULE_DELAY=0")...))
			e.Add(otlp.Span{})
			Eventually(e.Dropped).Should(BeEquivalentTo(1))
		})

		It("says once that a collector is down", func() {
			dead := httptest.NewServer(nil)
			dead.Close()
			Expect(export(some(1), "PROTOCOL="+protocol, "ENDPOINT="+dead.URL+"/s3cret")).To(BeEquivalentTo(1))
			Expect(logged("connection refused")).To(Equal(1))
		})
	}, Entry(nil, "http/protobuf"), Entry(nil, "http/json"), Entry(nil, "grpc"))

	DescribeTable("tries again only when the answer allows it",
		func(protocol string, answers []int, wait time.Duration, attempts, dropped int) {
			c, start := &collector{answers: answers, wait: wait}, time.Now()
			e := Must(open(c.serve(protocol, "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1")...))
			e.Add(otlp.Span{})
			Eventually(c.got).Should(HaveLen(attempts))
			e.Close()
			Expect([]int{len(c.got), int(e.Dropped())}).To(Equal([]int{attempts, dropped}))
			Expect(time.Since(start)).To(BeNumerically(">=", wait*time.Duration(attempts-1)))
		},
		Entry(nil, "http/protobuf", []int{429}, time.Second, 2, 0),
		Entry(nil, "http/protobuf", []int{503}, 50*time.Second, 1, 1),
		Entry(nil, "http/protobuf", []int{502, 503, 504, 503}, nil, 4, 1),
		Entry(nil, "http/protobuf", []int{500}, nil, 1, 1),
		Entry(nil, "http/protobuf", []int{307}, nil, 1, 1),
		Entry(nil, "grpc", []int{int(codes.Unavailable)}, nil, 2, 0),
		Entry(nil, "grpc", []int{int(codes.ResourceExhausted)}, 500*time.Millisecond, 2, 0),
		Entry(nil, "grpc", []int{int(codes.ResourceExhausted)}, nil, 1, 1),
		Entry(nil, "grpc", []int{int(codes.Unauthenticated)}, nil, 1, 1),
	)

	DescribeTable("posts to the path that the specification gives",
		func(form, path, uri string) {
			c := new(collector)
			endpoint := c.serve("")[0]
			export(some(1), endpoint+"/plain", form+endpoint+path)
			Expect(c.next().uri).To(Equal(uri))
		},
		Entry(nil, "", "", "/v1/traces"),
		Entry(nil, "", "/a/", "/a/v1/traces"),
		Entry(nil, "", "/a%2Fb?c=d", "/a%2Fb/v1/traces?c=d"),
		Entry(nil, "TRACES_", "", "/"),
		Entry(nil, "TRACES_", "/a/", "/a/"),
	)

	It("takes a gRPC endpoint without a scheme to be secure, unless told otherwise", func() {
		bare := strings.Replace(new(collector).serve("grpc")[0], "http://", "", 1)
		Expect(export(some(1), bare, "TRACES_PROTOCOL=grpc")).To(BeEquivalentTo(1))
		Expect(export(some(1), bare, "TRACES_PROTOCOL=GRPC", "TRACES_INSECURE=True")).To(BeZero())
	})

	It("sends a full batch at once, and the rest at the end", func() {
		c := new(collector)
		e := Must(open(c.serve("", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=10", "OTEL_BSP_SCHEDULE_DELAY=600000")...))
		var added sync.WaitGroup
		for _, s := range some(25) {
			added.Go(func() { e.Add(s) })
		}
		added.Wait()
		Expect([]int{len(c.next().spans), len(c.next().spans)}).To(Equal([]int{10, 10}))
		Consistently(c.got).Should(BeEmpty())
		e.Close()
		e.Add(otlp.Span{})
		Expect(c.next().spans).To(HaveLen(5))
	})

	DescribeTable("describes its resource",
		func(name, attributes string, want ...otlp.Attribute) {
			server, spans := otlptest.Collector()
			DeferCleanup(server.Close)
			export(some(1), "ENDPOINT="+server.URL, "OTEL_SERVICE_NAME="+name, "OTEL_RESOURCE_ATTRIBUTES="+attributes)
			Expect(spans()[0].Attributes).To(ConsistOf(append(want, otlp.Attribute{Key: "resource.service.version", Value: "1.2.3"})))
		},
		Entry(nil, "a", "service.name=b", otlp.Attribute{Key: "resource.service.name", Value: "a"}),
		Entry(nil, "", "service.name=b, c = d%20%ff",
			otlp.Attribute{Key: "resource.service.name", Value: "b"}, otlp.Attribute{Key: "resource.c", Value: "d \uFFFD"}),
		Entry(nil, "", "service.name=b,s3cret", otlp.Attribute{Key: "resource.service.name", Value: "guardian"}),
	)

	DescribeTable("samples by trace id",
		func(sampler, argument string, kept int) {
			server, got := otlptest.Collector()
			DeferCleanup(server.Close)
			spans := some(256)
			for i := range spans {
				spans[i].Trace[8] = byte(i)
			}
			export(append(spans, spans...), "ENDPOINT="+server.URL, "OTEL_TRACES_SAMPLER="+sampler, "OTEL_TRACES_SAMPLER_ARG="+argument)
			Expect(got()).To(HaveLen(2 * kept))
			Expect(got()[:kept]).To(Equal(got()[kept:]))
		},
		Entry(nil, "", "0", 256), Entry(nil, "always_off", "", 0), Entry(nil, "traceidratio", "0", 0),
		Entry(nil, "parentbased_traceidratio", "0.25", 64), Entry(nil, "traceidratio", "NaN", 256), Entry(nil, "xray", "", 256),
	)

	DescribeTable("is nil, and does nothing, when turned off", func(setting string) {
		e := Must(open("ENDPOINT=unusable", setting))
		Expect(e).To(BeNil())
		e.Add(otlp.Span{})
	}, Entry(nil, "ENDPOINT="), Entry(nil, "OTEL_SDK_DISABLED=TRUE"),
		Entry(nil, "OTEL_TRACES_EXPORTER=none"), Entry(nil, "OTEL_TRACES_EXPORTER=zipkin"))

	DescribeTable("warns of a bad number or choice, and carries on", func(setting string) {
		Expect(export(some(1), new(collector).serve("", setting)...)).To(BeZero())
		Expect(logged("is ignored")).To(Equal(1))
	}, Entry(nil, "TIMEOUT=10s"), Entry(nil, "PROTOCOL=udp"), Entry(nil, "COMPRESSION=zstd"), Entry(nil, "OTEL_SDK_DISABLED=1"),
		Entry(nil, "OTEL_BSP_MAX_QUEUE_SIZE=0"), Entry(nil, "OTEL_BSP_SCHEDULE_DELAY=-1"), Entry(nil, "OTEL_TRACES_EXPORTER=otpl"))

	DescribeTable("names what is wrong with its settings, and never a secret",
		func(why string, settings ...string) {
			own := new(collector).serve("")[0]
			Expect(open(append([]string{strings.Replace(own, "http:", "https:", 1)}, settings...)...)).Error().
				To(MatchError(And(ContainSubstring(why), Not(ContainSubstring("s3cret")))))
		},
		Entry(nil, "OTLP_ENDPOINT is not an http or https URL", "ENDPOINT=s3cret:4318"),
		Entry(nil, "TRACES_ENDPOINT is not", "TRACES_ENDPOINT=http://a:s3cret@b:c"),
		Entry(nil, "or host:port", "PROTOCOL=grpc", "ENDPOINT=unix:///s3cret"),
		Entry(nil, "entry 2 is not key=value", "HEADERS=a=b,s3cret"),
		Entry(nil, "entry 1 is not key=value", "HEADERS=a=s3cret%"),
		Entry(nil, "cannot hold", "HEADERS=Authorization: s3cret=="),
		Entry(nil, "cannot hold", "HEADERS=a=s3cret%0A"),
		Entry(nil, "cannot be read: no such file", "CERTIFICATE=s3cret"),
		Entry(nil, "holds no PEM certificate", "CERTIFICATE=otlp_test.go"),
		Entry(nil, "must be set together", "CLIENT_KEY=s3cret"),
		Entry(nil, "a PEM certificate and its key", "CLIENT_CERTIFICATE=otlp_test.go", "CLIENT_KEY=otlp_test.go"),
	)
})
