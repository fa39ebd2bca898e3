package servers

import (
	"context"
	"log/slog"
	"slices"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// terraformLog passes the clients' messages to Terraform's log.
type terraformLog []slog.Attr

func newLogger() *slog.Logger { return slog.New(terraformLog(nil)) }

func (terraformLog) Enabled(context.Context, slog.Level) bool { return true }

func (l terraformLog) WithGroup(string) slog.Handler { return l }

func (l terraformLog) WithAttrs(attributes []slog.Attr) slog.Handler {
	return slices.Concat(l, attributes)
}

func (l terraformLog) Handle(ctx context.Context, record slog.Record) error {
	record.AddAttrs(l...)
	fields := map[string]any{}
	for field := range record.Attrs {
		fields[field.Key] = field.Value.String()
	}
	switch {
	case record.Level >= slog.LevelWarn:
		tflog.Warn(ctx, record.Message, fields)
	case record.Level >= slog.LevelInfo:
		tflog.Info(ctx, record.Message, fields)
	default:
		tflog.Debug(ctx, record.Message, fields)
	}
	return nil
}
