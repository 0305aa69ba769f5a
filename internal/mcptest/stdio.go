package mcptest

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// The first argument that turns a test binary into something else.
const (
	serverRole     = "mcptest-stdio"
	grandchildRole = "mcptest-idle"
)

// Main must be called first in TestMain by packages that use [Command] or
// [Browser]. When the test binary was started as one, it acts the part and exits.
func Main() {
	if startedAsBrowser() {
		os.Exit(runBrowser(os.Args[1]))
	}
	if len(os.Args) < 2 {
		return
	}
	switch os.Args[1] {
	case serverRole:
		os.Exit(runStdio(os.Args[2:]))
	case grandchildRole:
		// Long enough to be caught as a leak, yet not left behind for good.
		time.Sleep(2 * time.Minute)
		os.Exit(0)
	}
}

// Command returns the command line of a stdio server with the same tools as
// [Server]. Calling echo with text=crash makes it exit with code 3. Its quirks:
//
//	modern         speaks 2026-07-28 instead of 2025-11-25
//	banner         prints a line that is not JSON on stdout
//	chatty         writes more to stderr than a pipe holds, and a line a request
//	deaf           never answers server/discover
//	fragile        exits with code 1 on server/discover
//	needs=VAR      exits with code 1, naming VAR, unless it is set
//	tell=VAR       prints VAR=value on stderr
//	slow=DURATION  says "starting" on stderr and waits before it reads
//	pidfile=PATH   starts a grandchild, and writes "PID\nGRANDCHILD\n" to PATH
//
// They take effect in the order given.
func Command(quirks ...string) []string {
	self, err := os.Executable()
	if err != nil {
		self = os.Args[0]
	}
	return append([]string{self, serverRole}, quirks...)
}

type stdioServer struct {
	version               string
	chatty, deaf, fragile bool

	stdout sync.Mutex
}

func runStdio(quirks []string) (exitCode int) {
	s := &stdioServer{version: defaultVersion}
	for _, quirk := range quirks {
		if err := s.adopt(quirk); err != nil {
			fmt.Fprintln(os.Stderr, "Error:", err)
			return 1
		}
	}
	s.serve()
	return 0
}

func (s *stdioServer) adopt(quirk string) error {
	name, value, _ := strings.Cut(quirk, "=")
	switch name {
	case "modern":
		s.version = modernVersion
	case "banner":
		fmt.Println("notes server listening on stdio")
	case "chatty":
		s.chatty = true
		fmt.Fprint(os.Stderr, strings.Repeat("debug: loading the index of notes\n", 4000))
	case "deaf":
		s.deaf = true
	case "fragile":
		s.fragile = true
	case "needs":
		if os.Getenv(value) == "" {
			return fmt.Errorf("the %s environment variable is required", value)
		}
	case "tell":
		fmt.Fprintf(os.Stderr, "%s=%s\n", value, os.Getenv(value))
	case "slow":
		wait, err := time.ParseDuration(value)
		fmt.Fprintln(os.Stderr, "starting")
		time.Sleep(wait)
		return err
	case "pidfile":
		return startGrandchild(value)
	default:
		return fmt.Errorf("mcptest has no quirk %q", quirk)
	}
	return nil
}

func startGrandchild(pidfile string) error {
	grandchild := exec.Command(Command()[0], grandchildRole)
	if err := grandchild.Start(); err != nil {
		return err
	}
	// Renamed into place, so that a test that waits for the file reads it whole.
	pids := fmt.Appendf(nil, "%d\n%d\n", os.Getpid(), grandchild.Process.Pid)
	if err := os.WriteFile(pidfile+".new", pids, 0o600); err != nil {
		return err
	}
	return os.Rename(pidfile+".new", pidfile)
}

func (s *stdioServer) serve() {
	service := newService("notes", s.version)
	ctx, stop := context.WithCancel(context.Background())
	var answering sync.WaitGroup
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 128<<20)
	defer answering.Wait()
	defer stop()
	for lines.Scan() {
		m, ok := parse(lines.Bytes())
		if s.chatty {
			fmt.Fprintln(os.Stderr, "debug: received", m.Method)
		}
		switch {
		case !ok:
			s.send(errorReply(nil, &Error{Code: codeParse, Message: "Parse error"}))
		case m.Method == discoverMethod && s.fragile:
			die(1, "the first request was not initialize")
		case m.Method == callMethod && m.params().Name == "echo" && m.arguments().Text == "crash":
			die(3, "crashed on request")
		case m.Method == discoverMethod && s.deaf:
		case m.isRequest():
			answering.Go(func() { s.send(service.answer(ctx, m, s.send)) })
		}
	}
}

// die leaves calls in flight unanswered, as a crash does.
func die(exitCode int, why string) {
	fmt.Fprintln(os.Stderr, "fatal:", why)
	os.Exit(exitCode)
}

func (s *stdioServer) send(data []byte) {
	s.stdout.Lock()
	defer s.stdout.Unlock()
	fmt.Printf("%s\n", data)
}
