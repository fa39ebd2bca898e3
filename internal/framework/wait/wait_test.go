package wait_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/wait"
)

func TestWaiter(t *testing.T) {
	for states, want := range map[string]string{
		"starting busy ready": "<nil>",
		"starting broken":     "unexpected state 'broken'",
		"starting error":      "refused",
		"starting":            `while it was "starting"`,
	} {
		synctest.Test(t, func(t *testing.T) {
			next := strings.Fields(states)
			waiter := wait.Waiter{Pending: []string{"starting"}, Target: []string{"ready"}, Timeout: time.Minute}
			err := waiter.Wait(t.Context(), func(context.Context) (string, error) {
				state := next[0]
				next = next[min(1, len(next)-1):]
				return state, map[string]error{"busy": client.ErrBusy, "error": errors.New("refused")}[state]
			})
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: got %v, want %q", states, err, want)
			}
		})
	}
}
