package requests

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

type caddyLine struct {
	Logger   string         `json:"logger"`
	Time     jsontext.Value `json:"ts"`
	Status   *int           `json:"status"`
	Duration jsontext.Value `json:"duration"`
	Request  struct {
		ClientIP string `json:"client_ip"`
		RemoteIP string `json:"remote_ip"`
		Method   string `json:"method"`
		Host     string `json:"host"`
		URI      string `json:"uri"`
		Headers  struct {
			Agent        []string `json:"User-Agent"`
			ForwardedFor []string `json:"X-Forwarded-For"`
		} `json:"headers"`
	} `json:"request"`
}

// readCaddy reads Caddy's JSON, and its console format, which has the time and the logger before the JSON.
func readCaddy(line string, unit float64, r *request) outcome {
	start := strings.IndexByte(line, '{')
	if start < 0 {
		return notUnderstood
	}
	var l caddyLine
	err := json.Unmarshal([]byte(line[start:]), &l, lenient)
	if !strings.Contains(cmp.Or(l.Logger, line[:start]), "http.log.access") { // an error names its request and status too
		return otherIf(jsontext.Value(line[start:]).IsValid())
	}
	if err != nil || l.Status == nil || l.Request.URI == "" {
		return notUnderstood
	}
	consoleTime, _, _ := strings.Cut(line[:start], "\t")
	r.loggedAt = cmp.Or(consoleTime, strings.Trim(string(l.Time), `"`))
	r.status = *l.Status
	r.client = cmp.Or(l.Request.ClientIP, l.Request.RemoteIP)
	r.method = l.Request.Method
	r.host = l.Request.Host
	r.target = l.Request.URI
	r.agent = strings.Join(l.Request.Headers.Agent, " ")
	r.forwardedFor = strings.Join(l.Request.Headers.ForwardedFor, ", ")
	if written, err := strconv.Unquote(string(l.Duration)); err != nil {
		r.seconds = sumOfTimes(string(l.Duration), unit)
	} else if took, err := time.ParseDuration(written); err == nil {
		r.seconds = took.Seconds()
	}
	return understood
}

type traefikLine struct {
	StartUTC, StartLocal                    string
	ClientHost                              string
	RequestMethod, RequestHost, RequestPath string
	DownstreamStatus                        *int
	Duration, OriginDuration                *int64 // in nanoseconds

	Time    string `json:"time"`
	Message string `json:"msg"`
	Other   string `json:"message"`
	Agent   string `json:"request_User-Agent"`
}

// readTraefik reads a line of Traefik's JSON format.
func readTraefik(line string, r *request) outcome {
	var l traefikLine
	if err := json.Unmarshal([]byte(line), &l, lenient); err != nil {
		return notUnderstood
	}
	if l.DownstreamStatus == nil || l.RequestPath == "" {
		return otherIf(l.Message != "" || l.Other != "")
	}
	r.loggedAt = cmp.Or(l.StartUTC, l.StartLocal, l.Time)
	r.status = *l.DownstreamStatus
	r.agent = l.Agent
	r.client = l.ClientHost
	r.method = l.RequestMethod
	r.host = l.RequestHost
	r.target = l.RequestPath
	if l.Duration != nil {
		r.seconds = float64(*l.Duration) * nanosecond
	}
	if l.OriginDuration != nil {
		r.upstreamSeconds = float64(*l.OriginDuration) * nanosecond
	}
	return understood
}
