package report_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

func TestError_namesTheAttributeAndHidesSecrets(t *testing.T) {
	var diags diag.Diagnostics
	cause := client.Errorf(nil, "cannot set hunter2").WithRemedy("Pick another.")
	report.Error(&diags, "Summary", `User "a"`, report.Advise(report.AttributeError("password", cause), "Or not."),
		"hunter2")
	report.Error(&diags, "Summary", "", nil)
	want := diag.Diagnostics{diag.NewAttributeErrorDiagnostic(
		path.Root("password"), "Summary", "User \"a\": cannot set [redacted].\n\nPick another. Or not.")}
	if !diags.Equal(want) {
		t.Errorf("got %v", diags)
	}
}

func TestDetail_capitalizesOnlyProse(t *testing.T) {
	for text, want := range map[string]string{"it failed": "It failed.", "max_age is low.": "max_age is low."} {
		if got := report.Detail("", errors.New(text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWarn_goesToTheRequestUnlessMuted(t *testing.T) {
	var diags diag.Diagnostics
	ctx := report.To(t.Context(), &diags)
	report.Warn(ctx, "Shown", "%d.", 1)
	report.Warn(report.Muted(ctx), "Hidden", "%d.", 2)
	if !diags.Equal(diag.Diagnostics{diag.NewWarningDiagnostic("Shown", "1.")}) {
		t.Errorf("got %v", diags)
	}
}

func TestStopped_tellsATimeoutFromACancellation(t *testing.T) {
	late, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for ctx, want := range map[context.Context]string{
		t.Context(): "X.", late: "Timed out: x.\n\nRaise timeout to wait longer.", cancelled: "cancelled: x.",
	} {
		if got := report.Detail("", report.Stopped(ctx, errors.New("x"), "timeout")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
