package rabbitmq

import (
	"context"
	"fmt"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// shownDiscards keeps the error short for a policy that reaches thousands of queues.
const shownDiscards = 5

// countingFor has the check before a write see all that was published until then. A plan's checks share one wait.
func countingFor[M any](ctx context.Context, change framework.Change[M]) context.Context {
	if change.AtPlan {
		return ctx
	}
	return rabbitmq.CountingFromNow(ctx)
}

// lossesOf blames an attribute, which may be empty, for the discards.
func lossesOf(attribute string, discards []rabbitmq.Discard) []framework.Loss {
	var losses []framework.Loss
	for i, discard := range discards {
		if i == shownDiscards {
			others := report.Count(len(discards)-i, "other queue", "other queues")
			return append(losses, framework.Loss{Attribute: attribute, What: "messages in " + others})
		}
		what := describeMessages(discard) + ", because " + discard.Cause
		losses = append(losses, framework.Loss{Attribute: attribute, What: what, Remedy: discard.Remedy})
	}
	return losses
}

// anyChanged returns an attribute to blame, for a type on which every edit has the same effect.
func anyChanged[M any](change framework.Change[M]) string {
	if len(change.Changed) == 0 {
		return ""
	}
	return change.Changed[0]
}

func describeMessages(discard rabbitmq.Discard) string {
	amount := report.Count(discard.Messages, "message", "messages")
	switch {
	case discard.Messages == 0:
		amount = "an unknown number of messages"
	case discard.AtMost:
		amount = "up to " + amount
	}
	return fmt.Sprintf("%s in %s", amount, discard.Place)
}
