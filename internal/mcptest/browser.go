package mcptest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"
)

// Browser returns a value for $BROWSER: the test binary, which [Main] turns
// into a browser that follows redirects on loopback and nowhere else.
func Browser() string { return Command()[0] }

// Visit does in this process what [Browser] does. It may be called from any goroutine.
func Visit(t testing.TB, address string) {
	t.Helper()
	if err := browse(address); err != nil {
		t.Errorf("mcptest: %v", err)
	}
}

// startedAsBrowser needs no role argument, so that Browser is a bare path.
func startedAsBrowser() bool {
	return len(os.Args) == 2 && os.Args[0] == Browser() && strings.HasPrefix(os.Args[1], "http")
}

func runBrowser(address string) (exitCode int) {
	if browse(address) != nil {
		return 1
	}
	return 0
}

func browse(address string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	// Proxy is the one hook that sees every request, redirected or not.
	transport := &http.Transport{DisableKeepAlives: true, Proxy: func(r *http.Request) (none *url.URL, err error) {
		if !isLoopback(r.URL) {
			err = fmt.Errorf("%s is not on loopback", r.URL.Host)
		}
		return none, err
	}}
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return nil
}

func isLoopback(u *url.URL) bool {
	return u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
}
