// A plugin that keeps clang-tidy's walks to this project's declarations. Some checks walk the whole
// translation unit, and so load all of a precompiled header, although nothing is reported there. That is most
// of their time.

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace {

class ScopeSetter : public clang::ASTConsumer {
public:
    void HandleTranslationUnit(clang::ASTContext& context) override {
        std::vector<clang::Decl*> ours;
        for (clang::Decl* declaration : context.getTranslationUnitDecl()->noload_decls()) {
            if (!declaration->isFromASTFile() &&
                !context.getSourceManager().isInSystemHeader(declaration->getLocation()))
                ours.push_back(declaration);
        }
        context.setTraversalScope(ours);
    }
};

class OwnCodeOnly : public clang::PluginASTAction {
protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                          llvm::StringRef) override {
        return std::make_unique<ScopeSetter>();
    }
    bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override { return true; }
    ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<OwnCodeOnly> kRegistration("own-code-only", "");

} // namespace
