package main

import (
	"github.com/spf13/cobra"
)

// completeWith has the user's shell offer values for a flag.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// addCompletionCommand adds cobra's, with an example.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, err := root.Find([]string{"completion"})
	cobra.CheckErr(err)
	completion.Short = "Print the script that completes scant's commands in bash, zsh, fish or PowerShell"
	completion.Example = `  source <(scant completion bash)
  scant completion fish > ~/.config/fish/completions/scant.fish`
}
