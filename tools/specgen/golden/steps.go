package golden

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"guardian/gen"
	"guardian/internal/pick"
)

// HaveCallableSteps matches a result in which every next step and fix that names a tool can be called as it stands:
// the tool exists, and the arguments fit its input schema.
func HaveCallableSteps() types.GomegaMatcher {
	return gomega.WithTransform(func(result any) error {
		return errors.Join(pick.Each(stepsIn(reflect.ValueOf(result)), checkStep)...)
	}, gomega.Succeed())
}

// stepsIn returns every gen.NextStep in a value, however deep it is.
func stepsIn(value reflect.Value) (steps []gen.NextStep) {
	switch value.Kind() {
	case reflect.Pointer:
		return stepsIn(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			steps = append(steps, stepsIn(value.Index(i))...)
		}
	case reflect.Struct:
		if step, isStep := value.Interface().(gen.NextStep); isStep {
			return []gen.NextStep{step}
		}
		for i := range value.NumField() {
			if value.Type().Field(i).IsExported() {
				steps = append(steps, stepsIn(value.Field(i))...)
			}
		}
	default: // it holds no other value
	}
	return steps
}

func checkStep(step gen.NextStep) error {
	if step.Tool == nil {
		if step.Arguments != nil {
			return errors.New("a step has arguments, but no tool")
		}
		return nil
	}
	tool, err := findTool(*step.Tool)
	if err != nil {
		return fmt.Errorf("a step cannot be called: %w", err)
	}
	arguments := pick.OrZero(step.Arguments)
	arguments.Host = nil // the catalog takes it out before it checks a call
	text, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	if err := decode(text, tool.AcceptedSchema, new(any)); err != nil {
		return fmt.Errorf("a step calls %s with %s: %w", tool.Name, text, err)
	}
	return nil
}
