package main

import (
	"bufio"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// A daemon is a process that is measured from outside.
type daemon struct {
	*exec.Cmd
	url, token string
}

// serve starts guardian serve with a config, and waits for the link that has its address and token.
func serve(config string) daemon {
	dir := must(os.MkdirTemp("/var/tmp", "bench"))
	must(0, os.WriteFile(dir+"/config.yaml", []byte(config), 0o600))
	d := daemon{Cmd: exec.Command("guardian", "serve", "--listen", "127.0.0.1:0", "--config", dir+"/config.yaml")}
	d.Env = append(os.Environ(), "XDG_STATE_HOME="+dir)
	out := bufio.NewScanner(must(d.StdoutPipe()))
	must(0, d.Start())
	for d.url == "" && out.Scan() {
		if link := regexp.MustCompile(`(http\S+)/#token=(\S+)`).FindStringSubmatch(out.Text()); link != nil {
			d.url, d.token = link[1], link[2]
		}
	}
	return d
}

func (d daemon) stop() {
	must(0, d.Process.Signal(os.Interrupt))
	_ = d.Wait() // node_exporter has no clean exit
}

func (d daemon) open(path string) io.ReadCloser {
	request := must(http.NewRequest(http.MethodGet, d.url+path, nil))
	request.Header.Set("Authorization", "Bearer "+d.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.StatusCode != http.StatusOK {
		log.Fatalf("%s: %v %v", path, err, response)
	}
	return response.Body
}

func (d daemon) get(path string) []byte {
	body := d.open(path)
	defer func() { _ = body.Close() }()
	return must(io.ReadAll(body))
}

func (d daemon) mebibytes() float64 {
	return float64(must(must(procfs.NewProc(d.Process.Pid)).Stat()).ResidentMemory()) / (1 << 20)
}

// cpu returns the milliseconds that a process and the children that it has waited for have used.
func cpu(pid int) float64 {
	stat := must(must(procfs.NewProc(pid)).Stat())
	return float64(stat.UTime+stat.STime)*10 + float64(stat.CUTime+stat.CSTime)*10
}

// helpersCPU returns the CPU milliseconds of the daemons that answer a monitor's questions.
func helpersCPU() float64 {
	total := cpu(1)
	for pid := range strings.FieldsSeq(string(must(exec.Command("pidof", "dbus-daemon", "dockerd").Output()))) {
		total += cpu(must(strconv.Atoi(pid)))
	}
	return total
}
