package breakerview

import (
	"fmt"
	"time"
)

// latency writes a duration in at most seven cells.
func latency(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 100*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
}

// countdown rounds up, so that it never reads 0:00 while calls are held back.
func countdown(left time.Duration) string {
	if left <= 0 {
		return "now"
	}
	seconds := int((left + time.Second - 1) / time.Second)
	if seconds >= 100*60 {
		return fmt.Sprintf("%.0f h", left.Hours())
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// age moves in steps of five seconds or more, so that a quiet panel is still.
func age(d time.Duration) string {
	const step, day = 5 * time.Second, 24 * time.Hour
	switch {
	case d < step:
		return "just now"
	case d < time.Minute:
		return fmt.Sprintf("%.0f s ago", d.Truncate(step).Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min ago", int(d.Minutes()))
	case d < 2*day:
		return fmt.Sprintf("%d h ago", int(d.Hours()))
	default:
		return fmt.Sprintf("%d d ago", int(d/day))
	}
}

// clock is the time of day, or the date for what happened a day ago or more.
func clock(t, now time.Time) string {
	layout := time.TimeOnly
	if now.Sub(t) >= 24*time.Hour {
		layout = "Jan _2"
	}
	return t.In(now.Location()).Format(layout)
}

func breakerWord(s Server) string {
	switch {
	case s.Breaker == breakerOpen:
		return "open"
	case s.Breaker == breakerHalfOpen:
		return "half-open"
	case s.PausedTools == 1:
		return "1 tool paused"
	case s.PausedTools > 1:
		return fmt.Sprintf("%d tools paused", s.PausedTools)
	default:
		return "closed"
	}
}

// elapsed is a running call's age, in at most seven cells.
func elapsed(d time.Duration) string {
	switch {
	case d < time.Second:
		return "<1 s"
	case d < 100*time.Second:
		return fmt.Sprintf("%d s", int(d.Seconds()))
	default:
		return latency(d)
	}
}
