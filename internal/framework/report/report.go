// Package report turns errors and warnings into Terraform's diagnostics.
package report

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/names"
)

type warningsKey struct{}

// To returns a context whose warnings go to diags, as a log's lines go to its logger.
// It is not for use from several goroutines.
func To(ctx context.Context, diags *diag.Diagnostics) context.Context {
	return context.WithValue(ctx, warningsKey{}, diags)
}

// Muted returns a context whose warnings are dropped.
func Muted(ctx context.Context) context.Context { return To(ctx, new(diag.Diagnostics)) }

// Warn shows the user a warning. The summary is fixed, and the detail is whole sentences.
// It is only for what loses nothing, or what the user plainly asked for.
func Warn(ctx context.Context, summary, detailFormat string, args ...any) {
	if diags, ok := ctx.Value(warningsKey{}).(*diag.Diagnostics); ok {
		diags.AddWarning(summary, fmt.Sprintf(detailFormat, args...))
	}
}

type attributeError struct {
	error
	name string
}

func (e attributeError) Unwrap() error { return e.error }

// AttributeError blames a top-level attribute for an error. It returns err itself for nil or no name.
func AttributeError(name string, err error) error {
	if err == nil || name == "" {
		return err
	}
	return attributeError{error: err, name: name}
}

// AttributeErrorf is AttributeError for a new error.
func AttributeErrorf(name, format string, args ...any) error {
	return AttributeError(name, fmt.Errorf(format, args...))
}

// Error adds err, unless it is nil, to diags, with the secrets hidden. subject names the object, and may be empty.
func Error(diags *diag.Diagnostics, summary, subject string, err error, secrets ...string) {
	if err == nil {
		return
	}
	detail := Detail(subject, client.Conceal(err, secrets...))
	if blamed, ok := errors.AsType[attributeError](err); ok {
		diags.AddAttributeError(path.Root(blamed.name), summary, detail)
		return
	}
	diags.AddError(summary, detail)
}

// Detail writes out the subject, the cause and the remedy.
func Detail(subject string, err error) string {
	detail := strings.TrimSuffix(err.Error(), ".") + "."
	if subject != "" {
		detail = subject + ": " + detail
	} else {
		detail = names.Sentence(detail)
	}
	if remedy := client.Remedy(err); remedy != "" {
		detail += "\n\n" + remedy
	}
	return detail
}

// Advise adds a sentence to an error's remedy.
func Advise(err error, advice string) error {
	return &client.Error{Message: err.Error(), Remedy: strings.TrimSpace(client.Remedy(err) + " " + advice), Cause: err}
}

// Stopped tells a timeout from a cancellation, if ctx has ended. setting is what raises the limit.
func Stopped(ctx context.Context, err error, setting string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Advise(fmt.Errorf("timed out: %w", err), "Raise "+setting+" to wait longer.")
	case ctx.Err() != nil:
		return fmt.Errorf("cancelled: %w", err)
	}
	return err
}

// Count writes a number with its noun, as in "1 key" or "3 keys".
func Count[N int | int64 | uint64](count N, singular, plural string) string {
	if count == 1 {
		return "1 " + singular
	}
	return fmt.Sprintf("%d %s", count, plural)
}

// AsError turns the errors among diagnostics into one error.
func AsError(diags diag.Diagnostics) error {
	var err error
	for _, failure := range diags.Errors() {
		err = errors.Join(err, fmt.Errorf("%s: %s", failure.Summary(), failure.Detail()))
	}
	return err
}
